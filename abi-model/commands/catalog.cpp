#include "abi-model/commands/catalog.h"

namespace abi_model {
namespace {

constexpr const List<Command>* kTables[] = {
    &kDeviceCommands, &kQpCommands,      &kPostCommands, &kMemoryCommands,
    &kCqCommands,     &kAddressCommands, &kSrqCommands,  &kWqCommands,
    &kFlowCommands,   &kCmCommands,      &kMlx5Methods,
};
constexpr const DriverModel* kDrivers[] = {&kMlx4, &kMlx5, &kRxe};

const Command* find(Form form, uint64_t opcode, uint16_t object = 0,
                    Driver driver = Driver::Unknown) {
  const auto fits = [&](const Command& command) {
    return command.form == form && command.opcode == opcode && command.object == object &&
           (command.driver == Driver::Unknown || command.driver == driver);
  };
  // A search touches a cache line for each command that it passes.
  static const Command* recent[64];
  const Command*& guess = recent[(opcode + 8 * uint64_t{object} + static_cast<int>(form)) % 64];
  if (guess != nullptr && fits(*guess)) return guess;
  for (const List<Command>* table : kTables) {
    for (const Command& command : *table) {
      if (fits(command)) return guess = &command;
    }
  }
  return nullptr;
}

}  // namespace

List<const List<Command>*> command_tables() {
  return kTables;
}

List<const DriverModel*> driver_models() {
  return kDrivers;
}

const Command* find_write_command(uint64_t command) {
  constexpr uint64_t kExtended = 0x80000000;
  return find((command & kExtended) != 0 ? Form::Extended : Form::Legacy, command & ~kExtended);
}

const Command* find_cm_command(uint32_t opcode) {
  return find(Form::Cm, opcode);
}

const Command* find_method(uint16_t object, uint16_t method, Driver driver) {
  return find(Form::Method, method, object, driver);
}

const DriverModel* find_driver(Driver driver) {
  for (const DriverModel* model : kDrivers) {
    if (model->id == driver) return model;
  }
  return nullptr;
}

Driver driver_named(const char* name) {
  if (same_text(name, "rdma_rxe")) return Driver::Rxe;
  for (const DriverModel* model : kDrivers) {
    // The rest of a name is the module or bus: mlx4_core, mlx5_core.sf.
    size_t i = 0;
    while (model->name[i] != '\0' && model->name[i] == name[i]) ++i;
    if (model->name[i] == '\0' && (name[i] == '\0' || name[i] == '_')) return model->id;
  }
  return Driver::Unknown;
}

}  // namespace abi_model
