// What vmw_pvrdma reads and writes beside the core's structs.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {

constinit const DriverModel kVmwPvrdma{
    .id = Driver::VmwPvrdma, .name = "vmw_pvrdma", .parents = {"vmw_pvrdma"}};

}  // namespace abi_model
