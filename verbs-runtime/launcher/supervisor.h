// SPDX-License-Identifier: GPL-2.0-or-later
// Runs a command on a fabric: one of its own, or one that launchers share.
#pragma once

#include "verbs-runtime/launcher/settings.h"

namespace runtime {

// Returns the command's exit status.
int supervise(const Settings& settings);

}  // namespace runtime
