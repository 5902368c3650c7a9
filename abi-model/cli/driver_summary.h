// How much of a driver the model describes: what `drivers` prints.
#pragma once

#include "abi-model/cli/names.h"

namespace abi_cli {

struct DriverSummary {
  const DriverModel* driver;
  // Calls, by their names in the kernel's struct ib_device_ops.
  std::vector<std::string> with_data = {}, undecoded = {};
  // Its own methods, and those of the core that it adds attributes to.
  std::vector<std::string> methods = {}, extended_methods = {};
};

std::vector<DriverSummary> summarise_drivers();

}  // namespace abi_cli
