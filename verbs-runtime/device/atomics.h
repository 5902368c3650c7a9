// SPDX-License-Identifier: GPL-2.0-or-later
// Compare-and-swap and fetch-and-add.
#pragma once

#include "verbs-runtime/device/work.h"

namespace runtime {

// Atomic among the device's own operations, as IBV_ATOMIC_HCA promises. The target is the source of
// the answer, and so kSource is the responder's fault.
Fault run_atomic(const WorkRequest& request, const Span& target, uint64_t& original);

}  // namespace runtime
