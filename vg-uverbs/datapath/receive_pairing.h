// Which posted receive a completion is for.
#pragma once

#include "vg-uverbs/datapath/verbs_call.h"

namespace uverbscheck {

struct PolledCq {
  UInt handle;
  // The CQ, if some of its queues are not named by their completions.
  const Cq* with_nameless_queues;
};

struct Pairing {
  WorkQueue* queue = nullptr;
  WorkRequest* request = nullptr;
  // The QP that took the message, if it is known.
  Qp* qp = nullptr;
};

// Whether the QP, as it is now, could not have made this completion.
bool is_from_before_reset(const Qp& qp, const ibv_wc& completion);

// `named` is the QP with the completion's qp_num, or null.
Pairing find_receive(FileId file, PolledCq polled, Qp* named, const ibv_wc& completion);

// Ends the request, and those that its completion shows to be over.
void complete_receive(PolledCq polled, Pairing pairing, const ibv_wc& completion, RequestEnd end);

}  // namespace uverbscheck
