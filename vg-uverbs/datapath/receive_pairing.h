// Which posted receive a completion is for.
#pragma once

#include "vg-uverbs/datapath/verbs_call.h"

namespace uverbscheck {

struct Pairing {
  WorkQueue* queue = nullptr;
  WorkRequest* request = nullptr;
  // The QP that took the message, if it is known.
  Qp* qp = nullptr;
};

// Whether the QP, as it is now, could not have made this completion.
bool is_from_before_reset(const Qp& qp, const ibv_wc& completion);

// `named` is the QP with the completion's qp_num, and `cq` the CQ that was polled. Either may be
// null.
Pairing find_receive(FileId file, const Cq* cq, Qp* named, const ibv_wc& completion);

// Ends the request, and those that its completion shows to be over.
void complete_receive(const Cq* cq, Pairing pairing, const ibv_wc& completion, RequestEnd end);

}  // namespace uverbscheck
