// The libFuzzer target of "make fuzz".
#include <cstdio>
#include <cstdlib>

#include "tests/abi-model/properties.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const abi_test::Trial trial = abi_test::try_recipe({data, size});
  if (!trial.violation.empty()) {
    std::fprintf(stderr, "%s: %s\n", trial.command.c_str(), trial.violation.c_str());
    std::abort();
  }
  return 0;
}
