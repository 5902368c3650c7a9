// Memory that the program shares with other processes. The device's own pages do not count.
#pragma once

#include "vg-uverbs/base/program_memory.h"

namespace uverbscheck {

void note_shared_mapping(Range range);
void forget_shared_mappings_in(Range range);

bool has_shared_mappings();
bool is_shared(Range range);

// Has loads from all of them watched, as Watch::LoadsForNow.
void watch_shared_mappings();

}  // namespace uverbscheck
