#include "abi-model/commands/catalog.h"

namespace abi_model {
namespace {

constexpr const List<Command>* kTables[] = {
    &kDeviceCommands, &kQpCommands,          &kPostCommands, &kMemoryCommands,
    &kCqCommands,     &kAddressCommands,     &kSrqCommands,  &kWqCommands,
    &kFlowCommands,   &kCompCounterCommands, &kCmCommands,
};
constexpr const DriverModel* kDrivers[] = {
    &kBnxtRe, &kCxgb4, &kEfa,    &kErdma, &kHfi1, &kHns, &kIonic, &kIrdma, &kMana,     &kMlx4,
    &kMlx5,   &kMthca, &kOcrdma, &kQedr,  &kQib,  &kRxe, &kSiw,   &kUsnic, &kVmwPvrdma};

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
  const Command* found = first_command(fits);
  if (found != nullptr) guess = found;
  return found;
}

// The rest of a name is the module or bus: mlx4_core, mlx5_core.sf.
bool is_of_family(const char* name, const char* family) {
  while (*family != '\0' && *family == *name) ++family, ++name;
  return *family == '\0' && (*name == '\0' || *name == '_');
}

}  // namespace

List<const List<Command>*> core_tables() {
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
  for (const DriverModel* model : kDrivers) {
    for (const char* parent : model->parents) {
      if (is_of_family(name, parent)) return model->id;
    }
  }
  return Driver::Unknown;
}

}  // namespace abi_model
