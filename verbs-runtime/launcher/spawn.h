// SPDX-License-Identifier: GPL-2.0-or-later
// Starts the command with its system calls routed to the fabric.
#pragma once

#include <csignal>
#include <optional>
#include <vector>

#include "verbs-runtime/base/fd.h"
#include "verbs-runtime/launcher/filter.h"

namespace runtime {

struct Launch {
  std::vector<std::string> command;
  sigset_t mask;
  std::string root;          // the fabric's directory
  std::optional<Trap> trap;  // or else the least that the machine allows
};

// A process that waits to run the command.
struct Child {
  void start() const;

  pid_t id;
  Trap trap;
  DescriptorRange trapped;
  Fd listener;  // seccomp's, for the command and all its descendants
  Fd channel;
};

// Throws, with what to change, if the command could not be served.
Child spawn(const Launch& launch);

}  // namespace runtime
