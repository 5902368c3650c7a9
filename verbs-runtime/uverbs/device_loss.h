// SPDX-License-Identifier: GPL-2.0-or-later
// What a context can still do after its device has failed: only take its objects apart, as
// Linux's driver allows. All else is refused with EIO.
#pragma once

#include <rdma/rdma_user_ioctl_cmds.h>

#include "verbs-runtime/uverbs/context.h"

namespace runtime {

// For a context that is lost.
void check_command_after_loss(Context& context, uint32_t opcode);
void check_method_after_loss(Context& context, const ib_uverbs_ioctl_hdr& header);

}  // namespace runtime
