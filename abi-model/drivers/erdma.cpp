// What erdma reads and writes beside the core's structs.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {

constinit const DriverModel kErdma{.id = Driver::Erdma, .name = "erdma", .parents = {"erdma"}};

}  // namespace abi_model
