// SPDX-License-Identifier: GPL-2.0-or-later
// Takes one send queue entry apart.
#pragma once

#include "verbs-runtime/device/work.h"

namespace runtime::mlx4 {

// The device holds the entry's bytes, and the request's inline data points into them.
Outcome decode_send_entry(const Span& entry, bool datagram, bool roce, WorkRequest& request);

}  // namespace runtime::mlx4
