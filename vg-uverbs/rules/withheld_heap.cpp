#include "vg-uverbs/rules/withheld_heap.h"

#include "vg-uverbs/base/containers.h"
#include "vg-uverbs/base/range_index.h"
#include "vg-uverbs/base/syscall_numbers.h"

namespace uverbscheck {
namespace {

struct SavedPage : Ranged<SavedPage> {
  UChar contents[VKI_MAX_PAGE_SIZE];
};

RangeIndex<SavedPage> g_saved;

bool is_in_heap(Range pages) {
  const NSegment* segment = VG_(am_find_nsegment)(pages.start);
  return segment && segment->isCH && pages.end() - 1 <= segment->end;
}

}  // namespace

// The records are unaddressable to the program.
void save_heap_records(Range pages) {
  if (!is_in_heap(pages)) return;
  while (const Flaw gap = first_unaddressable(pages)) {
    const Range page{VG_PGROUNDDN(gap.at), VKI_PAGE_SIZE};
    pages = pages.from(page.end());
    if (g_saved.find_at(page, [](const SavedPage&) { return true; })) continue;
    auto* saved = create<SavedPage>();
    saved->range = page;
    read_program(page.start, saved->contents, page.size);
    g_saved.add(saved);
  }
}

// Behind the back of Valgrind's map, which never lost them.
void restore_heap_pages(Range pages) {
  if (!is_in_heap(pages)) return;
  own_syscall(__NR_mmap, pages.start, pages.size, VKI_PROT_READ | VKI_PROT_WRITE | VKI_PROT_EXEC,
              VKI_MAP_PRIVATE | VKI_MAP_ANONYMOUS | VKI_MAP_FIXED, -1, 0);
  g_saved.for_each_overlap(pages, [](const SavedPage& saved, Range page) {
    write_program(page.start, saved.contents, page.size);
  });
}

void drop_saved_heap_records() {
  g_saved.for_each_overlap({0, ~SizeT{0}}, [](SavedPage& saved, Range /*page*/) {
    g_saved.remove(&saved);
    destroy(&saved);
  });
}

}  // namespace uverbscheck
