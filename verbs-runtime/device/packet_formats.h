// SPDX-License-Identifier: GPL-2.0-or-later
// Trains and answers as a cable has them: their frames, and their size.
#pragma once

#include "verbs-runtime/device/qp.h"

namespace runtime {

// To captures and sniffers.
void show(const Qp& sender, const Train& train);
void show(const Qp& sender, const Answer& answer);

Traffic traffic_of(const Qp& sender, const Train& train);
Traffic traffic_of(const Qp& sender, const Answer& answer);

}  // namespace runtime
