// SPDX-License-Identifier: GPL-2.0-or-later
// The checks that a send request must pass before it runs.
#pragma once

#include "verbs-runtime/device/qp.h"

namespace runtime {

// Decodes the request at the head of the QP's queue, and checks its opcode and its length.
Outcome prepare_request(const Qp& qp, WorkRequest& request);

// Checks its local keys, and adds what is sent, or where the answer goes, to `data`. That is valid
// only until the device serves a command.
Outcome reach_data(const Qp& qp, const WorkRequest& request, Spans& data);

}  // namespace runtime
