// SPDX-License-Identifier: GPL-2.0-or-later
// Stands in for libFuzzer, so that the ordinary tests can run a target on inputs from a fixed seed.
#include <cstdio>
#include <random>

#include "tests/device/fuzz/machine.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fprintf(stderr, "usage: %s NUMBER_OF_INPUTS\n", argv[0]);
    return 2;
  }
  std::minstd_rand random;
  for (long left = std::strtol(argv[1], nullptr, 10); left > 0; --left) {
    uint8_t input[512];
    for (uint8_t& byte : input) byte = random() >> 8;
    LLVMFuzzerTestOneInput(input, sizeof input);
  }
  std::printf("%lu failures had a reason\n", fuzz::Proofreader::incidents);
}
