// Hears of the blocks that Memcheck's allocator hands out and takes back, pools' among them.
#pragma once

#include "vg-uverbs/base/program_memory.h"

namespace uverbscheck {

// Of each block that is not zeroed.
void listen_to_allocations(void (*listener)(Range block));
// While the block is still addressable. The range may take in redzones.
void listen_to_frees(void (*listener)(Range block));

// Where the latest such block of this thread's starts.
Addr latest_allocation(ThreadId tid);

void start_heap_hooks();

}  // namespace uverbscheck
