#include "vg-uverbs/remote/shared_pages.h"

#include "vg-uverbs/base/containers.h"
#include "vg-uverbs/base/watch.h"

namespace uverbscheck {
namespace {

RangeIndex<SharedPage> g_shared_pages;

bool holds(Range range, const UChar* expected) {
  UChar actual[256];
  for (SizeT done = 0; done < range.size; done += sizeof actual) {
    const SizeT size = VG_MIN(range.size - done, sizeof actual);
    if (!read_program(range.start + done, actual, size) ||
        VG_(memcmp)(actual, expected + done, size) != 0) {
      return false;
    }
  }
  return true;
}

}  // namespace

SharedPage* SharedPage::open(Range range) {
  auto* page = create<SharedPage>(range.size);
  page->range = range;
  page->remember(range);
  g_shared_pages.add(page);
  set_late_definer(define_for_reading);
  watch(Watch::Loads, range);
  return page;
}

void SharedPage::close() {
  stop_watching(Watch::Loads, range);
  g_shared_pages.remove(this);
  destroy(this);
}

void SharedPage::note_allocation(Range block) {
  g_shared_pages.for_each_overlap(block, [](SharedPage& page, Range part) { page.remember(part); });
}

// Redzones lie between them.
template <typename Visit>
void SharedPage::for_each_block(Visit visit) const {
  for (Range block = first_addressable_run(range); block.size;
       block = first_addressable_run(range.from(block.end()))) {
    visit(block);
  }
}

bool SharedPage::has_changed(Range block) {
  for (Range run = first_undefined_run(block); run.size;
       run = first_undefined_run(block.from(run.end()))) {
    if (!holds(run, remembered(run.start))) return true;
  }
  return false;
}

bool SharedPage::define_changed_blocks() {
  for_each_block([this](Range block) {
    if (!has_changed(block)) return;
    written_ = true;
    define_if_addressable(block);
  });
  return written_;
}

void SharedPage::define_for_reading(Range read) {
  g_shared_pages.for_each_overlap(read, [](SharedPage& page, Range part) {
    page.for_each_block([&](Range block) {
      if (!first_undefined_run(block.overlap(part)).size) return;
      if (page.has_changed(block)) page.written_ = true;
      define_if_addressable(block);
    });
  });
}

}  // namespace uverbscheck
