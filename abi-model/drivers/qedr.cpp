// What qedr reads and writes beside the core's structs.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {

constinit const DriverModel kQedr{.id = Driver::Qedr, .name = "qedr", .parents = {"qede"}};

}  // namespace abi_model
