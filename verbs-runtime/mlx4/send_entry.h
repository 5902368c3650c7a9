// SPDX-License-Identifier: GPL-2.0-or-later
// Takes one send queue entry apart.
#pragma once

#include "verbs-runtime/device/work.h"

namespace runtime::mlx4 {

// The request's inline data points into the entry.
Status decode_send_entry(Bytes entry, bool datagram, bool roce, WorkRequest& request);

}  // namespace runtime::mlx4
