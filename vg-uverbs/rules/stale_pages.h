// An MR keeps the pages that it was registered with. Once the program has others at that address,
// the device and the program no longer see the same memory.
#pragma once

#include "dma-exchange/exchange.h"
#include "vg-uverbs/base/errors.h"
#include "vg-uverbs/known/regions.h"

namespace uverbscheck {

void note_pages_of(Region& region);
void forget_pages_of(Region& region);

// `how` is as in "unmapped", and lasts.
void note_pages_lost(Range range, const char* how);

bool has_stale_pages(const Region& region, Range range);
// For a range that has.
void tell_of_stale_pages(Notes& notes, const Region& region, Range range);
void check_pages_of_arrival(const dma_exchange::Record& record);

}  // namespace uverbscheck
