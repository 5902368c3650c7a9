// For a device that tells nothing. A remote write gives its target no completion, so what a peer
// may write counts as defined.
#pragma once

#include "vg-uverbs/known/regions.h"

namespace uverbscheck {

void grant_region(const Region& region);
void revoke_region(const Region& region);

// Whether a peer could write something now, unseen.
bool has_grants();

// The address is as work requests give it.
void grant_window(const Region& region, UInt access, ULong address, ULong length);

}  // namespace uverbscheck
