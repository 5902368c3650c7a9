// What cxgb4 reads and writes beside the core's structs.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {

constinit const DriverModel kCxgb4{.id = Driver::Cxgb4, .name = "cxgb4", .parents = {"cxgb4"}};

}  // namespace abi_model
