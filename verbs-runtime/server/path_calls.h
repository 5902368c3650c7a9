// SPDX-License-Identifier: GPL-2.0-or-later
// Trapped calls that name a file: those about the device's are served from its tree.
#pragma once

#include "verbs-runtime/server/trapped_call.h"
#include "verbs-runtime/sysfs/file_tree.h"

namespace runtime {

// Opens the node with open()'s flags, and sees to the answer.
using NodeOpener = std::function<void(const Node&, int flags)>;

// Leaves the call unanswered if it is about another file.
void serve_path_call(TrappedCall& call, const FileTree& tree, const NodeOpener& open_node);

}  // namespace runtime
