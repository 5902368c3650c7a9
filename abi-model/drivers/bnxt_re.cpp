// What bnxt_re reads and writes beside the core's structs.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {

constinit const DriverModel kBnxtRe{
    .id = Driver::BnxtRe, .name = "bnxt_re", .parents = {"bnxt_en"}};

}  // namespace abi_model
