// SPDX-License-Identifier: GPL-2.0-or-later
// Lets a script inside uverbs-run wait for an rdma_cm listener: each has a file in our tree.
#pragma once

#include <cstdint>
#include <string>

namespace runtime {

// Names the tree's root to the command.
constexpr char kRootVariable[] = "UVERBS_RUN_DIR";

void create_listener_directory(const std::string& root);
void mark_listener(const std::string& root, uint16_t port, bool listening);

// False if the time ran out. Throws outside uverbs-run.
bool wait_for_listener(uint16_t port, double seconds);

}  // namespace runtime
