// Finds the structs whose data path pointers are to have stand-ins. The preload's wrappers tell of
// them where they can. A stripped program has no symbols to wrap, and providers have ways of their
// own to make a CQ. But libibverbs gives the kernel each queue's address, as its user_handle.
#pragma once

#include "vg-uverbs/known/object.h"

namespace uverbscheck {

// False for what is no context of a device: a mock, or libibverbs 1.0's shorter struct.
bool adopt_context(Addr context);
void adopt_extended_cq(Addr cq);
void adopt_builder(Addr qp);
void adopt_wq(Addr wq);
// At the start of each batch.
void readopt_builder(Addr qp);

// For each object that a command has created or changed.
void adopt_object(Object& object);

}  // namespace uverbscheck
