// SPDX-License-Identifier: GPL-2.0-or-later
// Trapped calls that copy a descriptor. A copy of an open node must not leave the trapped range
// unnoticed.
#pragma once

#include "verbs-runtime/control/traps.h"
#include "verbs-runtime/server/trapped_call.h"

namespace runtime {

// An open node that is about to get a descriptor outside the range.
struct Stray {
  Inode inode;
  bool is_sent;  // to whoever reads a socket, and not to the caller
};

// Answers with a descriptor in the range, of at least `lowest`. False if there is no room.
bool answer_within(TrappedCall& call, DescriptorRange range, const Fd& file, bool close_on_exec,
                   int lowest = 0);

// Answers a call whose copy can be kept in the range. For any other, returns what would stray.
std::vector<Stray> serve_copy(TrappedCall& call, DescriptorRange range, const FileTable& files);

}  // namespace runtime
