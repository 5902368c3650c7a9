// SPDX-License-Identifier: GPL-2.0-or-later
// What each event does to the fabric.
#pragma once

#include "verbs-runtime/lab/events.h"

namespace runtime {
class Fabric;
}

namespace runtime::lab {

// Throws std::invalid_argument, and changes nothing, if the fabric lacks what the event names.
void bring_about(Fabric& fabric, const Event& event);

}  // namespace runtime::lab
