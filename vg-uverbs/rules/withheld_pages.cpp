#include "vg-uverbs/rules/withheld_pages.h"

#include "vg-uverbs/base/stacks.h"
#include "vg-uverbs/base/syscall_numbers.h"
#include "vg-uverbs/known/listing.h"
#include "vg-uverbs/known/regions.h"
#include "vg-uverbs/rules/withheld_heap.h"

namespace uverbscheck {
namespace {

struct Withheld : Ranged<Withheld> {
  // The MR may be forgotten before the access.
  const char* region;
  ExeContext* registered_at;
  Range registered;
};

RangeIndex<Withheld> g_withheld;
bool g_has_advised;
ExeContext* g_forked_at;

const auto any = [](const Withheld&) { return true; };

// Valgrind's own map still has it.
bool is_missing(Addr page) {
  UChar resident = 0;
  const SysRes probe =
      own_syscall(__NR_mincore, page, VKI_PAGE_SIZE, reinterpret_cast<UWord>(&resident));
  return sr_isError(probe) && sr_Err(probe) == VKI_ENOMEM &&
         VG_(am_is_valid_for_client)(page, VKI_PAGE_SIZE, VKI_PROT_NONE);
}

void add(Withheld pages, Range range) {
  if (range.size == 0) return;
  pages.range = range;
  auto* kept = create<Withheld>();
  *kept = pages;
  g_withheld.add(kept);
  watch(Watch::Loads, range);
  watch(Watch::Stores, range);
}

// Calls visit(region, the whole pages that it touches).
template <typename Visit>
void for_each_pinning_region(Visit visit) {
  for (const Object* object = live_objects().first(); object; object = object->next) {
    const Region* region = object->as<Region>();
    if (!region || !region->pins_pages()) continue;
    const Addr first = VG_PGROUNDDN(region->range.start), end = VG_PGROUNDUP(region->range.end());
    if (first < end) visit(*region, Range{first, end - first});
  }
}

// Unwinding would fault.
bool has_lost_its_stack(ThreadId tid) {
  const Addr pointer = VG_(get_SP)(tid), top = VG_(thread_get_stack_max)(tid);
  return pointer <= top && g_withheld.find({pointer, top - pointer + 1}, any);
}

}  // namespace

void note_advice_against_forking() {
  g_has_advised = true;
}

void prepare_for_fork(ThreadId tid) {
  if (!g_has_advised) return;
  g_forked_at = current_stack(tid);
  for_each_pinning_region([](const Region& /*region*/, Range pages) { save_heap_records(pages); });
}

void find_withheld_pages() {
  if (!g_has_advised) return;
  for_each_pinning_region([](const Region& region, Range pages) {
    if (!is_missing(pages.start) || !is_missing(pages.end() - VKI_PAGE_SIZE)) return;
    const char* name = VG_(strdup)("uverbscheck", describe_object(region).c_str());
    add({{}, name, region.created_at, region.range}, pages);
  });
  // Only now, since regions can share a page.
  for_each_pinning_region([](const Region& /*region*/, Range pages) {
    if (g_withheld.find(pages, [&](const Withheld& other) { return other.range == pages; })) {
      restore_heap_pages(pages);
    }
  });
  drop_saved_heap_records();
}

void forget_withheld_pages_in(Range range) {
  while (Withheld* found = g_withheld.find(range, any)) {
    const Withheld pages = *found;
    const Range gone = pages.range.overlap(range);
    g_withheld.remove(found);
    destroy(found);
    stop_watching(Watch::Loads, pages.range);
    stop_watching(Watch::Stores, pages.range);
    add(pages, {pages.range.start, gone.start - pages.range.start});
    add(pages, pages.range.from(gone.end()));
  }
}

void check_access_to_withheld(const Access& access) {
  const Withheld* pages = g_withheld.find(access.range, any);
  if (!pages) return;
  const Addr address = pages->range.overlap(access.range).start;
  Notes notes;
  notes.add(pages->registered_at)
      .add("Address 0x%lx %s %s, which took the whole page when it was registered", address,
           pages->registered.contains(address) ? "is in" : "shares a page with", pages->region);
  const ThreadId tid = VG_(get_running_tid)();
  const bool can_unwind = !has_lost_its_stack(tid);
  notes.add(can_unwind ? g_forked_at : nullptr)
      .add(can_unwind ? "This process was forked" : "That is the child's stack. The fork is above");
  const BorrowedStack stack(can_unwind ? nullptr : g_forked_at);
  report_breach(tid, Breach::WithheldPage, notes);
  // Without the tool there would be no second access.
  forget_withheld_pages_in(pages->range);
}

}  // namespace uverbscheck
