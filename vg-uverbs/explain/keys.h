// Why an MR does not serve an access, at either end.
#pragma once

#include "vg-uverbs/explain/causes.h"
#include "vg-uverbs/known/regions.h"

namespace uverbscheck::explain {

struct KeyedAccess {
  // As the user wrote them.
  Line key_member, address_member;
  // "the" or "the peer's"
  const char* whose;
  ULong address, length;
  // One IBV_ACCESS flag, or 0.
  UInt right;
  // The handle of the PD that the key is used on.
  UInt pd;
  bool is_remote = false;
};

// "IBV_ACCESS_REMOTE_READ"
const char* right_name(UInt right);

// An MR that is released by now may still have been there for the request, unless `was_dead`.
void explain_access(const KeyedAccess& access, const Region& region, bool was_dead, Causes& causes);

}  // namespace uverbscheck::explain
