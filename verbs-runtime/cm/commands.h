// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "verbs-runtime/cm/channel.h"

namespace runtime::cm {

// Serves one write().
void run_command(Channel& channel, Caller& caller, uint64_t buffer, uint64_t count);

}  // namespace runtime::cm
