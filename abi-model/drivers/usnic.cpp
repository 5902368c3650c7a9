// What usnic reads and writes beside the core's structs.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {

constinit const DriverModel kUsnic{.id = Driver::Usnic, .name = "usnic", .parents = {"enic"}};

}  // namespace abi_model
