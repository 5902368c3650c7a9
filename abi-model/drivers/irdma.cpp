// What irdma reads and writes beside the core's structs.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {

constinit const DriverModel kIrdma{
    .id = Driver::Irdma, .name = "irdma", .parents = {"i40e", "ice", "idpf"}};

}  // namespace abi_model
