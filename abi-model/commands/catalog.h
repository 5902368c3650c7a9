// Every declaration, and how to find one.
#pragma once

#include "abi-model/declare/command.h"

namespace abi_model {

// One table for each file in this directory.
extern const List<Command> kDeviceCommands, kMemoryCommands, kCqCommands, kQpCommands,
    kPostCommands, kAddressCommands, kSrqCommands, kWqCommands, kFlowCommands, kCompCounterCommands,
    kCmCommands;
// In ../drivers.
extern const DriverModel kBnxtRe, kCxgb4, kEfa, kErdma, kHfi1, kHns, kIonic, kIrdma, kMana, kMlx4,
    kMlx5, kMthca, kOcrdma, kQedr, kQib, kRxe, kSiw, kUsnic, kVmwPvrdma;

// The headers of the three framings.
extern const Layout kWriteHeader, kExtendedHeader, kIoctlHeader, kIoctlAttribute, kCmHeader;

List<const List<Command>*> core_tables();
List<const DriverModel*> driver_models();

// Among the core's, and then the drivers' own methods. Null if none fits.
template <typename Fits>
const Command* first_command(Fits fits) {
  for (const List<Command>* table : core_tables()) {
    for (const Command& command : *table) {
      if (fits(command)) return &command;
    }
  }
  for (const DriverModel* driver : driver_models()) {
    if (driver->methods == nullptr) continue;
    for (const Command& command : *driver->methods) {
      if (fits(command)) return &command;
    }
  }
  return nullptr;
}

template <typename Visit>
void for_each_command(Visit visit) {
  first_command([&](const Command& command) {
    visit(command);
    return false;
  });
}

// Each gives null for what the model does not know.
const Command* find_write_command(uint64_t command);
const Command* find_cm_command(uint32_t opcode);
const Command* find_method(uint16_t object, uint16_t method, Driver driver);
const DriverModel* find_driver(Driver driver);

}  // namespace abi_model
