// What mana reads and writes beside the core's structs.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {

constinit const DriverModel kMana{.id = Driver::Mana, .name = "mana", .parents = {"mana"}};

}  // namespace abi_model
