// SPDX-License-Identifier: GPL-2.0-or-later
// Lets a script wait for an rdma_cm listener: each has a file in our tree.
#pragma once

#include <cstdint>
#include <string>

#include "verbs-runtime/base/event_loop.h"

namespace runtime {

// Names the tree's root to the command.
constexpr char kRootVariable[] = "UVERBS_RUN_DIR";

void create_listener_directory(const std::string& root);
void mark_listener(const std::string& root, uint16_t port, bool listening);
bool is_listening(const std::string& root, uint16_t port);

// False if the deadline has passed.
bool wait_for_listener(const std::string& root, uint16_t port, Nanoseconds deadline);

}  // namespace runtime
