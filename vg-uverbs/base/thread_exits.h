// The core has one callback for a thread's end, which several parts need.
#pragma once

#include "vg-uverbs/base/valgrind_api.h"

namespace uverbscheck {

// The listener hears of every thread, also of the last, and of one that a signal kills. Giving it
// again changes nothing.
void before_thread_exit(void (*listener)(ThreadId tid));

}  // namespace uverbscheck
