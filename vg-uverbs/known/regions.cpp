#include "vg-uverbs/known/regions.h"

#include "vg-uverbs/known/driver_traits.h"
#include "vg-uverbs/known/objects.h"

#include <infiniband/verbs.h>

namespace uverbscheck {
namespace {

// No file has this id.
constexpr FileId any_file = 0;

Map<Region> g_regions_by_lkey;
RangeIndex<Region> g_live_regions;
void (*g_listener)(const Region& region);

bool cpu_may_touch(Addr address) {
  const NSegment* segment = VG_(am_find_nsegment)(address);
  // The main thread's stack grows into a reservation.
  return segment &&
         (segment->kind == SkResvn ? segment->smode == SmUpper : segment->hasR || segment->hasW);
}

}  // namespace

bool Region::covers(ULong address, ULong length) const {
  return address >= first_address && length <= facts.length &&
         address - first_address <= facts.length - length;
}

bool Region::is_served_by(const ObjectFacts& other) const {
  return other.lkey == facts.lkey && other.pd_handle == facts.pd_handle &&
         other.start == facts.start && other.iova == facts.iova && other.length >= facts.length &&
         !(facts.access & ~other.access & IBV_ACCESS_LOCAL_WRITE);
}

bool Region::pins_pages() const {
  return range.size && !(facts.access & IBV_ACCESS_ON_DEMAND);
}

void Region::on_created() {
  const File* open = uverbs_file(file);
  const abi_model::Driver driver = open ? open->driver : abi_model::Driver::Unknown;
  const DriverTraits traits = traits_of(driver);
  const bool by_offset = facts.access & IBV_ACCESS_ZERO_BASED && traits.has_zero_based_regions;
  first_remote_address = by_offset ? 0 : facts.iova;
  first_address = traits.is_rdmavt ? facts.start : first_remote_address;
  // The kernel cannot pin such pages, so a device's driver has provided them.
  if (!facts.same_pages)
    facts.peer_memory = !facts.device_memory && facts.length &&
                        !(facts.access & IBV_ACCESS_ON_DEMAND) && !cpu_may_touch(facts.start);
  range = {facts.start, in_program() ? VG_MIN(facts.length, ~facts.start) : 0};
  if (range.size) g_live_regions.add(this);
  pd = {file, facts.pd_handle};
  // irdma's provider registers its rings too, and they get no key.
  if (facts.lkey != 0 || driver != abi_model::Driver::Irdma) {
    g_regions_by_lkey.set(name_in_file(file, facts.lkey), this);
    g_regions_by_lkey.set(name_in_file(any_file, facts.lkey), this);
  }
  g_listener(*this);
}

void Region::on_retired() {
  released_at = latest_change();
  if (range.size) g_live_regions.remove(this);
  g_listener(*this);
}

void Region::on_forgotten() {
  g_regions_by_lkey.erase(name_in_file(file, facts.lkey), this);
  g_regions_by_lkey.erase(name_in_file(any_file, facts.lkey), this);
}

const RangeIndex<Region>& live_regions() {
  return g_live_regions;
}

Region* find_region(FileId file, UInt lkey) {
  return g_regions_by_lkey.find(name_in_file(file, lkey));
}

Region* find_live_region(FileId file, UInt lkey) {
  Region* region = find_region(file, lkey);
  return region && region->alive() ? region : nullptr;
}

Region* find_region_in_any_file(UInt lkey) {
  return find_region(any_file, lkey);
}

void listen_to_regions(void (*listener)(const Region& region)) {
  g_listener = listener;
}

}  // namespace uverbscheck
