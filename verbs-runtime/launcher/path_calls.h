// SPDX-License-Identifier: GPL-2.0-or-later
// The open, stat and access families, which make the device's files appear where they belong.
#pragma once

#include "verbs-runtime/launcher/file_tree.h"
#include "verbs-runtime/launcher/trapped_call.h"

namespace runtime {

std::vector<int> path_call_numbers();

// Answers the call if it is about one of our files. `open_node` makes a new open file.
void serve_path_call(TrappedCall& call, const FileTree& tree,
                     const std::function<Fd(const Node&)>& open_node);

}  // namespace runtime
