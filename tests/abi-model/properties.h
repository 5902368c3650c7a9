// What must hold of any walk, however broken the call. For the property test and the fuzzer.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace abi_test {

struct Trial {
  std::string command;    // as the walker announced it
  std::string violation;  // empty if all is well
};

// Any bytes are a recipe: they pick a well-formed call, damage it, and say how the kernel answers.
Trial try_recipe(std::span<const uint8_t> recipe);

}  // namespace abi_test
