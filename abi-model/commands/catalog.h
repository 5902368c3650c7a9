// Every declaration, and how to find one.
#pragma once

#include "abi-model/declare/command.h"

namespace abi_model {

// One table for each file in this directory.
extern const List<Command> kDeviceCommands, kMemoryCommands, kCqCommands, kQpCommands,
    kPostCommands, kAddressCommands, kSrqCommands, kWqCommands, kFlowCommands, kCmCommands,
    kMlx5Methods;
extern const DriverModel kMlx4, kMlx5, kRxe;

// The headers of the three framings.
extern const Layout kWriteHeader, kExtendedHeader, kIoctlHeader, kIoctlAttribute, kCmHeader;

List<const List<Command>*> command_tables();
List<const DriverModel*> driver_models();

// Each gives null for what the model does not know.
const Command* find_write_command(uint64_t command);
const Command* find_cm_command(uint32_t opcode);
const Command* find_method(uint16_t object, uint16_t method, Driver driver);
const DriverModel* find_driver(Driver driver);

}  // namespace abi_model
