// SPDX-License-Identifier: GPL-2.0-or-later
// Runs a command on a fabric of its own.
#pragma once

#include "verbs-runtime/device/topology.h"
#include "verbs-runtime/uverbs/driver.h"

namespace runtime {

struct Settings {
  const Driver* driver = nullptr;
  Abi abi = Abi::kIoctl;
  Topology::Shape shape{};
  std::optional<uint64_t> memlock;
  std::string capture_file;
  bool explain = false;
  std::vector<std::string> command;
};

// Returns the command's exit status.
int supervise(const Settings& settings);

}  // namespace runtime
