#include "vg-uverbs/rules/stale_pages.h"

#include "vg-uverbs/base/stacks.h"
#include "vg-uverbs/known/listing.h"
#include "vg-uverbs/rules/shared_mappings.h"

namespace uverbscheck {

struct StaleRange : Ranged<StaleRange> {
  UWord region;
  StaleRange* next_of_region;
  ExeContext* lost_at;
  const char* how;
};

namespace {

RangeIndex<StaleRange> g_stale_ranges;

// Registering anew keeps the handle.
UWord name_of(const Region& region) {
  return name_in_file(region.file, region.handle);
}

Backing backing_at(Addr address) {
  const NSegment* segment = is_shared({address, 1}) ? VG_(am_find_nsegment)(address) : nullptr;
  if (!segment || !(segment->kind & (SkFileC | SkShmC))) return {};
  // Valgrind does not keep which System V segment it is.
  if (segment->kind == SkShmC) return {.shared = true};
  return {true, segment->dev, segment->ino, segment->offset - segment->start};
}

// Mapping the same part of a shared file again brings the same pages back.
const StaleRange* find_stale(const Region& region, Range range) {
  if (!region.pages.stale_ranges) return nullptr;
  return g_stale_ranges.find(range, [&](const StaleRange& stale) {
    return stale.region == name_of(region) &&
           !(region.pages.backing.shared &&
             backing_at(stale.range.overlap(range).start) == region.pages.backing);
  });
}

}  // namespace

void note_pages_of(Region& region) {
  if (region.pins_pages()) region.pages.backing = backing_at(region.range.start);
}

void forget_pages_of(Region& region) {
  while (StaleRange* stale = region.pages.stale_ranges) {
    region.pages.stale_ranges = stale->next_of_region;
    g_stale_ranges.remove(stale);
    destroy(stale);
  }
}

void note_pages_lost(Range range, const char* how) {
  ExeContext* stack = nullptr;
  live_regions().for_each_overlap(range, [&](Region& region, Range part) {
    const auto covers = [&](const StaleRange& stale) {
      return stale.region == name_of(region) && stale.range.overlap(part) == part;
    };
    if (!region.pins_pages() || g_stale_ranges.find({part.start, 1}, covers)) return;
    if (!stack) stack = current_stack(VG_(get_running_tid)());
    auto* stale = create<StaleRange>();
    *stale = {{part, nullptr, nullptr}, name_of(region), region.pages.stale_ranges, stack, how};
    region.pages.stale_ranges = stale;
    g_stale_ranges.add(stale);
  });
}

bool has_stale_pages(const Region& region, Range range) {
  return find_stale(region, range);
}

void tell_of_stale_pages(Notes& notes, const Region& region, Range range) {
  const StaleRange* stale = find_stale(region, range);
  notes.add(stale->lost_at)
      .add("The MR still has the old pages of the %lu bytes at 0x%lx, which were %s",
           stale->range.size, stale->range.start, stale->how);
}

// The report has the registration's stack, which is the same in every run.
void check_pages_of_arrival(const dma_exchange::Record& record) {
  if (g_stale_ranges.empty() || record.kind != dma_exchange::Record::kRemoteWrite) return;
  const Range range{record.address, record.length};
  const Region* region = find_region_in_any_file(record.region);
  if (!region || !find_stale(*region, range) || first_unaddressable(range)) return;
  Notes notes;
  notes.add().add("Process %u wrote by RDMA, through %s, which was registered above",
                  record.process, describe_object(*region).c_str());
  tell_of_stale_pages(notes, *region, range);
  const BorrowedStack stack(region->created_at);
  report_misuse(VG_(get_running_tid)(), Misuse::StalePages, "ibv_reg_mr(remote_write)",
                "goes to pages that the program no longer has", notes);
}

}  // namespace uverbscheck
