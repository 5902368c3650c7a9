// ibv_post_srq_ops, and the completions of the tagged buffers that it adds.
#pragma once

#include "vg-uverbs/datapath/receive_pairing.h"

namespace uverbscheck {

void post_tag_operations(ThreadId tid, const ibv_srq* srq, const ibv_ops_wr* first);
// The provider has given each new tag its handle. `bad_wr` is the address of the program's pointer.
void tag_operations_posted(ThreadId tid, const ibv_srq* srq, const ibv_ops_wr* first, Addr bad_wr,
                           Int error);

// Whether it tells of a tagged buffer or of an operation on one.
bool concerns_a_tag(const ibv_wc& completion);
void complete_tag(const VerbsCall& call, UInt cq_handle, Qp* qp, const ibv_wc& completion);

// `qp` took the message, and may be null.
Pairing find_tagged_buffer(FileId file, UInt cq_handle, Qp* qp, ULong wr_id);

}  // namespace uverbscheck
