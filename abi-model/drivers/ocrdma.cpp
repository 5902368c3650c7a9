// What ocrdma reads and writes beside the core's structs.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {

constinit const DriverModel kOcrdma{.id = Driver::Ocrdma, .name = "ocrdma", .parents = {"be2net"}};

}  // namespace abi_model
