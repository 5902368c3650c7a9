// Turns arbitrary bytes into a call that is close enough to a real one to get past the framing.
#pragma once

#include <span>

#include "tests/abi-model/program.h"

namespace abi_test {

struct Scenario {
  Program program;
  std::vector<size_t> flagged;  // the attributes that the kernel marks as filled
  int error = 0;
};

Scenario scenario_from(std::span<const uint8_t> recipe);

}  // namespace abi_test
