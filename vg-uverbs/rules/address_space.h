// Tells the rules of each change to the mappings of the program.
#pragma once

#include "vg-uverbs/base/valgrind_api.h"

namespace uverbscheck {

void start_following_mappings();
void note_start_of_mremap(Addr source);
// For a call that has succeeded.
void note_change_of_mappings(UInt number, const UWord* args, UWord result);

}  // namespace uverbscheck
