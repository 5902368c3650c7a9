// Messages that UCX has taken on, and cannot have finished yet.
#pragma once

#include "vg-uverbs/base/program_memory.h"

namespace uverbscheck {

void note_pending_ucx_send(ThreadId tid, Range message);
void give_back_ucx_sends();

}  // namespace uverbscheck
