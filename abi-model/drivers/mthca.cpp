// What mthca reads and writes beside the core's structs.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {

constinit const DriverModel kMthca{.id = Driver::Mthca, .name = "mthca", .parents = {"ib_mthca"}};

}  // namespace abi_model
