// Valgrind's allocator keeps its records between the program's blocks, and would crash in a child
// that lacks one of those pages. So the child gets copies.
#pragma once

#include "vg-uverbs/base/program_memory.h"

namespace uverbscheck {

// Each takes whole pages, and does nothing outside the heap.
void save_heap_records(Range pages);
void restore_heap_pages(Range pages);

void drop_saved_heap_records();

}  // namespace uverbscheck
