// What hns reads and writes beside the core's structs.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {

constinit const DriverModel kHns{.id = Driver::Hns, .name = "hns", .parents = {"hns3"}};

}  // namespace abi_model
