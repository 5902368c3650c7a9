// What ionic reads and writes beside the core's structs.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {

constinit const DriverModel kIonic{.id = Driver::Ionic, .name = "ionic", .parents = {"ionic"}};

}  // namespace abi_model
