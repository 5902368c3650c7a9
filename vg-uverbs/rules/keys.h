// A live key must also be of the queue's PD, have the right, and still mean the program's pages.
#pragma once

#include "vg-uverbs/known/work_queue.h"

namespace uverbscheck {

// Which call, and which request of its list.
struct KeyUse {
  ThreadId tid;
  const char* function;
  const char* member;
  Long request_index;
};

void check_keys(const KeyUse& use, WorkRequest& request);

}  // namespace uverbscheck
