// Why a provider has refused a post.
#pragma once

#include "vg-uverbs/known/queues.h"

namespace uverbscheck::explain {

// Before the refused requests leave the queue. `refused` is the first of them, as bad_wr names it,
// or 0. `owner` is the QP or the SRQ.
void on_post_refused(ThreadId tid, const Object& owner, const WorkQueue& queue, Addr refused,
                     int result);

}  // namespace uverbscheck::explain
