// SPDX-License-Identifier: GPL-2.0-or-later
// Runs a command on a fabric of its own.
#pragma once

#include "verbs-runtime/uverbs/driver.h"

namespace runtime {

struct Settings {
  const Driver* driver = nullptr;
  Abi abi = Abi::kIoctl;
  Link link = Link::kRoce;
  std::string capture_file;
  bool explain = false;
  std::vector<std::string> command;
};

// Returns the command's exit status.
int supervise(const Settings& settings);

}  // namespace runtime
