// What the device has written by the time that a request ends.
#pragma once

#include "vg-uverbs/known/work_queue.h"

namespace uverbscheck {

void note_request_end(WorkRequest& request, const RequestEnd& end);
void define_fenced_results(WorkRequest& request);
// The first `count` bytes along its entries, unless the device tells of each byte itself.
void define_results(WorkRequest& request, ULong count);

}  // namespace uverbscheck
