#include "vg-uverbs/known/regions.h"

namespace uverbscheck {
namespace {

// No file has this id.
constexpr FileId any_file = 0;

Map<Region> g_regions_by_lkey;
void (*g_listener)(const Region& region);

}  // namespace

bool Region::covers(ULong address, ULong length) const {
  return address >= facts.iova && length <= facts.length &&
         address - facts.iova <= facts.length - length;
}

void Region::on_created() {
  pd = {file, facts.pd_handle};
  g_regions_by_lkey.set(name_in_file(file, facts.lkey), this);
  g_regions_by_lkey.set(name_in_file(any_file, facts.lkey), this);
  g_listener(*this);
}

void Region::on_retired() {
  g_listener(*this);
}

void Region::on_forgotten() {
  g_regions_by_lkey.erase(name_in_file(file, facts.lkey), this);
  g_regions_by_lkey.erase(name_in_file(any_file, facts.lkey), this);
}

Region* find_region(FileId file, UInt lkey) {
  return g_regions_by_lkey.find(name_in_file(file, lkey));
}

Region* find_region_in_any_file(UInt lkey) {
  return find_region(any_file, lkey);
}

void listen_to_regions(void (*listener)(const Region& region)) {
  g_listener = listener;
}

}  // namespace uverbscheck
