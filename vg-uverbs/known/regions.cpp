#include "vg-uverbs/known/regions.h"

#include <infiniband/verbs.h>

#include "vg-uverbs/base/options.h"

namespace uverbscheck {
namespace {

Map<Region> g_regions_by_lkey;

}  // namespace

bool Region::covers(ULong address, ULong length) const {
  return address >= facts.iova && length <= facts.length &&
         address - facts.iova <= facts.length - length;
}

void Region::grant(UInt access, ULong address, ULong length) const {
  if (!in_program() || !covers(address, length)) return;
  if (clo.remote_writes && (access & (IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC))) {
    define_if_addressable({program_address(address), length});
  }
}

void Region::on_created() {
  pd = {file, facts.pd_handle};
  g_regions_by_lkey.set(name_in_file(file, facts.lkey), this);
  grant(facts.access, facts.iova, facts.length);
}

void Region::on_forgotten() {
  g_regions_by_lkey.erase(name_in_file(file, facts.lkey), this);
}

Region* find_region(FileId file, UInt lkey) {
  return g_regions_by_lkey.find(name_in_file(file, lkey));
}

}  // namespace uverbscheck
