// What efa reads and writes beside the core's structs.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {

constinit const DriverModel kEfa{.id = Driver::Efa, .name = "efa", .parents = {"efa"}};

}  // namespace abi_model
