// SPDX-License-Identifier: GPL-2.0-or-later
// --fabric: a server in a process of its own, which the first launcher starts.
#pragma once

#include "verbs-runtime/launcher/settings.h"

namespace runtime {

// A socket to the fabric's server. None if that is just starting or ending.
Fd reach_or_start_fabric(const Settings& settings);

}  // namespace runtime
