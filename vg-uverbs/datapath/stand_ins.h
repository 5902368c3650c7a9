// Puts the preload's stand-ins in place of a provider's data path pointers.
#pragma once

#include "vg-uverbs/base/valgrind_api.h"
#include "vg-uverbs/contract/requests.h"

namespace uverbscheck {

void accept_stand_ins(const StandInOffer* offers, UWord count);
// False in a fully static program, into which nothing can be preloaded.
bool has_stand_ins();

// For those of the struct's pointers that lie at `first_offset` or later. It can be repeated.
void install_stand_ins(Holder holder, Addr base, SizeT first_offset = 0);
void install_stand_in(Holder holder, Addr base, SizeT offset);

// Whether the word at `address` is defined, and points to code in a file.
bool holds_function(Addr address);

}  // namespace uverbscheck
