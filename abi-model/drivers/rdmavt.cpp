// What hfi1 reads and writes beside the core's structs.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {

constinit const DriverModel kHfi1{.id = Driver::Hfi1, .name = "hfi1", .parents = {"hfi1"}};
constinit const DriverModel kQib{.id = Driver::Qib, .name = "qib", .parents = {"ib_qib"}};

}  // namespace abi_model
