// SPDX-License-Identifier: GPL-2.0-or-later
// What uverbs-run does without a command, to a fabric that runs already: the one that --fabric
// names, or else the one that it is inside.
#pragma once

#include "verbs-runtime/launcher/settings.h"

namespace runtime {

void inject_at_once(const Settings& settings);
// False if the time has run out. A named fabric need not have started yet.
bool await_listener(const std::string& fabric, uint16_t port, double seconds);

}  // namespace runtime
