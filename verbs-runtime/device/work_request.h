// SPDX-License-Identifier: GPL-2.0-or-later
// The checks that a send request must pass before it runs.
#pragma once

#include "verbs-runtime/device/qp.h"

namespace runtime {

// Decodes the request at the head of the QP's queue, and checks its opcode and its local keys.
Outcome prepare_request(const Qp& qp, WorkRequest& request);

}  // namespace runtime
