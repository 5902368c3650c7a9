// The data that a work request carries.
#pragma once

#include "vg-uverbs/datapath/verbs_call.h"

namespace uverbscheck {

WorkRequest::Transfer transfer_of(UInt opcode);

// Checks the program's array of entries and returns a request with them as its segments.
WorkRequest* gather_entries(const VerbsCall& call, const ibv_sge* entries, ULong count,
                            bool is_inline);

// Reports the first undefined byte of what is sent.
void check_sent_bytes(const VerbsCall& call, Range data, Long entry);

// The same for a request about to join `queue`.
void check_payload(const VerbsCall& call, WorkRequest& request, const WorkQueue& queue);

}  // namespace uverbscheck
