// SPDX-License-Identifier: GPL-2.0-or-later
// What the command line asks for.
#pragma once

#include "verbs-runtime/control/message.h"
#include "verbs-runtime/device/topology.h"
#include "verbs-runtime/launcher/filter.h"
#include "verbs-runtime/uverbs/driver.h"

namespace runtime {

struct Settings {
  // For a fabric that has to be started.
  Topology::Shape shape() const {
    return {&driver->adapter(), asked.link == 0 ? Link::kRoce : static_cast<Link>(asked.link - 1),
            std::max(asked.devices, 1U), std::max(asked.ports, 1U)};
  }

  const Driver* driver = nullptr;
  control::Shape asked{};
  std::string fabric;  // empty unless it is shared
  Abi abi = Abi::kIoctl;
  std::optional<Trap> trap;
  uint64_t memlock = control::Terms::kUnlimited;
  std::string capture_file;
  bool explain = false;
  std::vector<std::string> injections, command;
};

}  // namespace runtime
