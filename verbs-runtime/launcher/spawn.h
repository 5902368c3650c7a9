// SPDX-License-Identifier: GPL-2.0-or-later
// Starts the command with its system calls routed to us.
#pragma once

#include <csignal>
#include <vector>

#include "verbs-runtime/base/fd.h"

namespace runtime {

struct Child {
  pid_t id;
  Fd listener;  // seccomp's, for the command and all its descendants
};

// The command gets `mask` as its signal mask. Throws, with what to change, if it cannot be served.
Child spawn(const std::vector<std::string>& command, const sigset_t& mask);

}  // namespace runtime
