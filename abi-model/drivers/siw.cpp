// What siw reads and writes beside the core's structs.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {

constinit const DriverModel kSiw{.id = Driver::Siw, .name = "siw", .parents = {"siw"}};

}  // namespace abi_model
