// What the device has written by the time that a request ends.
#pragma once

#include "vg-uverbs/known/work_queue.h"

namespace uverbscheck {

void define_results(WorkRequest& request, const RequestEnd& end);

}  // namespace uverbscheck
