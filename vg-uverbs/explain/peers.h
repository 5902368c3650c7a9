// Why a request has failed at its peer. Where that is a QP of this very process, its objects tell.
// Elsewhere there are only the status and the request.
#pragma once

#include "vg-uverbs/explain/causes.h"
#include "vg-uverbs/known/descriptors.h"
#include "vg-uverbs/known/queues.h"

namespace uverbscheck::explain {

void explain_remote_failure(const File& file, const Qp& qp, const WorkRequest& request, UInt status,
                            Causes& causes);

}  // namespace uverbscheck::explain
