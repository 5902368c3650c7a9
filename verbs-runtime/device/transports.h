// SPDX-License-Identifier: GPL-2.0-or-later
// Carries out one work request. The outcome is that of its completion.
#pragma once

#include "verbs-runtime/device/qp.h"

namespace runtime {

// Runs a share of the QP's posted requests, or flushes them.
void run_requests(Qp& qp);

// Why `receiver` takes nothing from `sender`, if it does not. `member` is where the sender's
// program gave `qpn`, and `receiver` is the QP with that number, or null.
std::optional<Reason> why_deaf(const Qp* receiver, const Origin& sender, uint32_t qpn,
                               const char* member);

// For what a receiver returns.
inline Outcome naming_peer(const Outcome& outcome, const Origin& peer, const Origin& sender) {
  return {outcome.status(), "{} (the peer is {})", outcome.reason().text(), peer.name_for(sender)};
}

Outcome send_datagram(Qp& qp, const WorkRequest& request);
Outcome send_frame(Qp& qp, const WorkRequest& request);

}  // namespace runtime
