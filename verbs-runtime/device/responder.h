// SPDX-License-Identifier: GPL-2.0-or-later
// What an RC or a UC QP does with a peer's request.
#pragma once

#include "verbs-runtime/device/qp.h"

namespace runtime {

class Responder {
 public:
  Responder(Qp& qp, const Qp& requester, const WorkRequest& request)
      : qp_(qp), requester_(requester), request_(request) {}

  // The outcome is the requester's, and is worded for it.
  Outcome run();
  // What an atomic found.
  uint64_t original() const { return original_; }

 private:
  Outcome reject(Status status, const Reason& for_requester, const Reason& for_responder);
  Outcome deny(Denial denial, const KeyUse& use, const char* member);
  Outcome reach(uint32_t access, Spans& target);
  Outcome settle(Fault fault, Fault own);
  Arrival arrival() const;

  Outcome send();
  Outcome write();
  Outcome read();
  Outcome atomic();

  Qp& qp_;
  const Qp& requester_;
  const WorkRequest& request_;
  uint64_t original_ = 0;
};

}  // namespace runtime
