// SPDX-License-Identifier: GPL-2.0-or-later
// Joining a group only yields its address. The library attaches the QP itself.
#pragma once

#include "verbs-runtime/cm/id.h"

namespace runtime::cm {

// Returns the membership's number.
uint32_t join(Id& id, const Address& group, uint64_t uid);
// Returns the number of its events that were read.
uint32_t leave(Channel& channel, uint32_t membership);
// The fabric has dropped it from all its groups. It still has to leave them.
void expel(Id& id, const Reason& why);

}  // namespace runtime::cm
