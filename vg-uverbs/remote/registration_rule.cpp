#include "vg-uverbs/remote/registration_rule.h"

#include <infiniband/verbs.h>

#include "vg-uverbs/base/heap_hooks.h"
#include "vg-uverbs/base/range_index.h"
#include "vg-uverbs/known/queues.h"
#include "vg-uverbs/remote/mode.h"
#include "vg-uverbs/remote/shared_pages.h"

namespace uverbscheck {
namespace {

// A live region that peers may write. A registration cache rounds a buffer out to pages, and so
// takes in other heap blocks at either end. Those are kept apart from the rest.
// Its range is without them, and may be empty.
struct Grant : Ranged<Grant> {
  SharedPage* ends[2];
  // The rest is one block from the first page to the last, so it is what the region was made for.
  bool has_evident_buffer;
  ULong qps_retired_before;
};

Map<Grant> g_grants_by_serial;
RangeIndex<Grant> g_grants;
SizeT g_grant_count;
bool g_has_granted_a_window;

bool lets_peers_write(UInt access) {
  return access & (IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC);
}

bool holds_heap_gaps(Range page) {
  const NSegment* segment = VG_(am_find_nsegment)(page.start);
  return segment && segment->isCH && first_unaddressable(page);
}

// Where the block that runs on into the next page starts, or the page's end.
Addr start_of_last_block(Range page) {
  Range run = first_addressable_run(page);
  while (run.end() != page.end()) run = first_addressable_run(page.from(run.end()));
  return run.start;
}

void set_ends_apart(Grant& grant) {
  const Range whole = grant.range;
  if (!VG_IS_PAGE_ALIGNED(whole.start | whole.size)) return;
  const Range first{whole.start, VKI_PAGE_SIZE}, last{whole.end() - VKI_PAGE_SIZE, VKI_PAGE_SIZE};
  const bool one_page = whole.size == VKI_PAGE_SIZE;
  Addr start = whole.start, end = whole.end();
  if (holds_heap_gaps(first)) {
    start = one_page ? end : start_of_last_block(first);
    grant.ends[0] = SharedPage::open({whole.start, start - whole.start});
  }
  if (!one_page && holds_heap_gaps(last)) {
    end = first_unaddressable(last).at;
    grant.ends[1] = SharedPage::open(whole.from(end));
  }
  if (!grant.ends[0] && !grant.ends[1]) return;
  grant.range = {start, end - start};
  grant.has_evident_buffer =
      start < first.end() && end > last.start && !first_unaddressable(grant.range);
}

// A peer can write the values that were there already. So an unchanged block is taken for a mere
// neighbour only if another is seen to be the buffer, or no peer could reach it.
void close_ends(const Grant& grant) {
  bool found_buffer = grant.has_evident_buffer;
  for (SharedPage* page : grant.ends) {
    if (page && page->define_changed_blocks()) found_buffer = true;
  }
  const bool had_a_qp = qp_counts().created > grant.qps_retired_before;
  for (SharedPage* page : grant.ends) {
    if (!page) continue;
    if (had_a_qp && !found_buffer) define_if_addressable(page->range);
    page->close();
  }
}

// A cached registration serves whatever is allocated inside it later.
void note_allocation(Range block) {
  g_grants.for_each_overlap(block, [](Grant&, Range part) { define_if_addressable(part); });
  SharedPage::note_allocation(block);
}

}  // namespace

void grant_region(const Region& region) {
  const Range range{region.facts.start, region.facts.length};
  if (!lets_peers_write(region.facts.access) || range.end() <= range.start) return;
  // It covers all memory, and the rule would leave nothing to check.
  if (range.size == ~SizeT{0}) {
    return add_caveat(
        Line().add("peers may write anywhere through an implicit on-demand MR, and what they write "
                   "stays undefined"));
  }
  auto* grant = create<Grant>();
  grant->range = range;
  grant->qps_retired_before = qp_counts().retired;
  set_ends_apart(*grant);
  define_if_addressable(grant->range);
  g_grants_by_serial.set(region.serial, grant);
  if (grant->range.size) g_grants.add(grant);
  ++g_grant_count;
  listen_to_allocations(note_allocation);
}

void revoke_region(const Region& region) {
  Grant* grant = g_grants_by_serial.find(region.serial);
  if (!grant) return;
  close_ends(*grant);
  if (grant->range.size) g_grants.remove(grant);
  g_grants_by_serial.erase(region.serial, grant);
  destroy(grant);
  --g_grant_count;
}

bool has_grants() {
  return g_grant_count > 0 || g_has_granted_a_window;
}

void grant_window(const Region& region, UInt access, ULong address, ULong length) {
  if (lets_peers_write(access) && region.in_program() && region.covers(address, length)) {
    define_if_addressable({region.program_address(address), length});
    g_has_granted_a_window = true;
  }
}

}  // namespace uverbscheck
