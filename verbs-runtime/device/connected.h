// SPDX-License-Identifier: GPL-2.0-or-later
// Takes the packets of an RC or a UC QP to its peer, now or when the cable lets them through.
#pragma once

#include "verbs-runtime/device/cable.h"
#include "verbs-runtime/device/packets.h"

namespace runtime {

class Fabric;

// Lets the train's sender, if it is still there, know why nothing will come of it. Only its
// explanations use that.
void note_silence(Fabric& fabric, const Train& train, const Reason& why);

// Both are false if the payload cannot be read. The peer may have answered when they return.
[[nodiscard]] bool transmit(Qp& sender, Train train, Fate fate);
[[nodiscard]] bool transmit(Qp& sender, Answer answer, Fate fate);

}  // namespace runtime
