#include "vg-uverbs/explain/keys.h"

#include <infiniband/verbs.h>

namespace uverbscheck::explain {

const char* right_name(UInt right) {
  constexpr const char* names[] = {"IBV_ACCESS_LOCAL_WRITE", "IBV_ACCESS_REMOTE_WRITE",
                                   "IBV_ACCESS_REMOTE_READ", "IBV_ACCESS_REMOTE_ATOMIC"};
  return names[__builtin_ctz(right)];
}

void explain_access(const KeyedAccess& access, const Region& region, bool was_dead,
                    Causes& causes) {
  const ObjectFacts& facts = region.facts;
  const char* key = access.key_member.c_str();
  const Addr first = access.is_remote ? region.first_remote_address : region.first_address;
  const bool is_outside =
      !region.covers(access.address - first + region.first_address, access.length);
  const bool lacks_right = access.right & ~facts.access;
  const bool is_foreign = access.pd != facts.pd_handle && access.pd != abi_model::kNoHandle;
  if (is_outside) {
    causes.fact().add(
        "%s is 0x%llx, and %llu bytes from there lie outside %s MR, which is the %lu bytes from "
        "0x%lx to 0x%lx",
        access.address_member.c_str(), access.address, access.length, access.whose, facts.length,
        first, first + facts.length);
  }
  if (lacks_right)
    causes.fact().add("%s names an MR that was registered without %s", key,
                      right_name(access.right));
  if (is_foreign)
    causes.fact().add("%s names an MR on PD %u, and %s queue is on PD %u", key, facts.pd_handle,
                      access.whose, access.pd);
  const bool is_at_fault = is_outside || lacks_right || is_foreign;
  if (!region.alive() && !is_at_fault)
    causes.fact_if(was_dead).add("%s names an MR that has been released", key);
  if (is_at_fault || !region.alive()) causes.detail_life_of(region);
}

}  // namespace uverbscheck::explain
