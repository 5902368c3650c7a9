// Pairs completions with posted requests.
// The program's wr_ids are never replaced, so the pairing goes by queue, order and wr_id.
#pragma once

#include "vg-uverbs/datapath/verbs_call.h"

namespace uverbscheck {

void note_completions(ThreadId tid, const char* function, const ibv_cq* cq,
                      const ibv_wc* completions, UInt count);

}  // namespace uverbscheck
