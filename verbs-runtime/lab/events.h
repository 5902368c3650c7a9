// SPDX-License-Identifier: GPL-2.0-or-later
// The grammar of --inject.
#pragma once

#include <variant>

#include "verbs-runtime/base/event_loop.h"
#include "verbs-runtime/device/command_faults.h"
#include "verbs-runtime/wire/addresses.h"

namespace runtime::lab {

// What it leaves out stands for all.
struct Target {
  std::optional<std::string> device;
  std::optional<uint8_t> port;
};

struct LinkChange {
  Target target;
  bool up;
};
struct GidChange {
  Target target;
  std::optional<Gid> gid;
};
struct DeviceFatal {
  Target target;
};
struct DeviceReset {
  Target target;
};
struct QpError {
  Target target;
  std::vector<uint32_t> numbers;  // none for all of the target's
};
struct Delay {
  Target target;
  Nanoseconds time;
};
struct Loss {
  Target target;
  double probability;
  uint64_t seed;
};
struct NoMoreFaults {
  std::optional<std::string> verb;
};

using Event = std::variant<LinkChange, GidChange, DeviceFatal, DeviceReset, QpError, Delay, Loss,
                           CommandFault, NoMoreFaults>;

// Throws std::invalid_argument.
Event parse_event(std::string_view text);

// A line for each.
std::string describe_events();

}  // namespace runtime::lab
