// The ibv_wr_* functions, which build requests piece by piece and post them all at the end.
#pragma once

#include "vg-uverbs/contract/requests.h"
#include "vg-uverbs/datapath/verbs_call.h"

namespace uverbscheck {

// `arguments` is the preload's array of what followed the QP.
// Says whether it wants to hear that the provider took the whole batch.
bool builder_call(ThreadId tid, const ibv_qp_ex* qp, BuilderCall which, Addr arguments);

}  // namespace uverbscheck
