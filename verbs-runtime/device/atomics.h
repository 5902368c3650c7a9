// SPDX-License-Identifier: GPL-2.0-or-later
// Compare-and-swap and fetch-and-add.
#pragma once

#include "verbs-runtime/device/packets.h"

namespace runtime {

// A bit for each undefined byte, in the order of the target's word.
uint8_t undefined_in_operand(const WorkRequest& request);

// Atomic among the device's own operations, as IBV_ATOMIC_HCA promises. Empty on a fault.
std::optional<Original> run_atomic(const Train& train, const Span& target);

// False on a fault.
bool place_original(const Answer& answer, const Spans& to);

}  // namespace runtime
