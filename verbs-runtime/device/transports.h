// SPDX-License-Identifier: GPL-2.0-or-later
// Carries out one work request. The status is the one of its completion.
#pragma once

#include "verbs-runtime/device/qp.h"

namespace runtime {

// Runs a share of the QP's posted requests, or flushes them.
void run_requests(Qp& qp);

Status send_connected(Qp& qp, const WorkRequest& request);
Status send_datagram(Qp& qp, const WorkRequest& request);
Status send_frame(Qp& qp, const WorkRequest& request);

}  // namespace runtime
