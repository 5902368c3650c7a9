// Which members of a send request the provider uses, by opcode and QP type.
#pragma once

#include "vg-uverbs/datapath/verbs_call.h"

namespace uverbscheck {

// `wr` is a copy of what the program has at `at`.
void check_send_members(const VerbsCall& call, const PostedQp& qp, Addr at, const ibv_send_wr& wr);

// Checks a window's description, whose members are reported as bind_info.NAME, and notes it.
void check_bind_info(const VerbsCall& call, Addr info);

}  // namespace uverbscheck
