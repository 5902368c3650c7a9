#include "tests/abi-model/recipe.h"

#include <algorithm>
#include <cerrno>

#include "abi-model/commands/catalog.h"
#include "tests/abi-model/rules.h"

namespace abi_test {
namespace {

constexpr size_t kDriverBytes = 160, kResponseBytes = 400;

Argument argument_for(const Attribute& attribute) {
  const size_t size = attribute.member.size != 0 ? attribute.member.size : 64;
  if (attribute.kind == Attribute::Out) return out(attribute.id, size);
  const bool is_object =
      attribute.kind == Attribute::Value || attribute.kind == Attribute::NewValue;
  return is_object ? handle(attribute.id) : in(attribute.id, zeros(size));
}

Program method_call(const Command& command, Driver driver) {
  std::vector<Argument> arguments;
  for (const Attribute& attribute : command.attributes)
    arguments.push_back(argument_for(attribute));
  if (command.driver_call != DriverCall::None) {
    arguments.push_back(in(kUhwIn, zeros(kDriverBytes)));
    arguments.push_back(out(kUhwOut, kResponseBytes));
  }
  return method(command.object, command.opcode, arguments, driver);
}

Blob empty_request(const Command& command) {
  Blob request;
  for (const Member& member : command.request.members) {
    request = request + (member.use == Use::ResponseAddress ? kResponse : zeros(member.size));
  }
  return request;
}

void add_calls(std::vector<Program>& calls, const Command& command, Driver driver) {
  const Blob request = empty_request(command);
  const Blob data = zeros(command.driver_call != DriverCall::None ? kDriverBytes : 0);
  if (command.form == Form::Method) return calls.push_back(method_call(command, driver));
  if (command.form == Form::Cm) {
    return calls.push_back(rdma_cm(command.opcode, request, kResponseBytes));
  }
  const bool is_legacy = command.form == Form::Legacy;
  calls.push_back((is_legacy
                       ? legacy(command.opcode, request + data, kResponseBytes)
                       : extended(command.opcode, request, data, kResponseBytes, kDriverBytes))
                      .on(driver));
  calls.push_back(invoke_write(
      command.opcode | (is_legacy ? 0 : 1U << 31),
      {in(0, request), out(1, kResponseBytes), in(kUhwIn, data), out(kUhwOut, kDriverBytes)},
      driver));
}

// Every declared command by each route and for each driver, and the calls of the rules.
std::vector<Program> well_formed_calls() {
  std::vector<Program> calls;
  for_each_command([&](const Command& command) {
    add_calls(calls, command, command.driver);
    if (command.driver_call == DriverCall::None) return;
    for (const DriverModel* driver : driver_models()) add_calls(calls, command, driver->id);
  });
  for (const Rule& rule : all_rules()) calls.push_back(rule.second);
  return calls;
}

class Reader {
 public:
  explicit Reader(std::span<const uint8_t> bytes) : bytes_(bytes) {}

  bool done() const { return bytes_.empty(); }

  // Zeros follow the end.
  uint64_t number(size_t size) {
    uint64_t value = 0;
    for (size_t i = 0; i < size && !done(); ++i, bytes_ = bytes_.subspan(1)) {
      value |= uint64_t{bytes_[0]} << 8 * i;
    }
    return value;
  }

  template <typename T, size_t N>
  T one_of(const T (&choices)[N]) {
    return choices[number(1) % N];
  }

  uint64_t value() {
    constexpr uint64_t kEdges[] = {0,          0xff,       0xffff,  0x7fffffff, 0x80000000,
                                   0xffffffff, UINT64_MAX, ~0xfULL, kRequest,   kResponse,
                                   kTarget,    kPayloads,  kWild};
    switch (number(1) % 4) {
      case 0:
        return one_of(kEdges);
      case 1:
        return number(8);
      default:
        return number(1) % 32;
    }
  }

 private:
  std::span<const uint8_t> bytes_;
};

void damage(Scenario& scenario, Reader& reader) {
  Program& program = scenario.program;
  const uint64_t choice = reader.number(1);
  const auto any_region = std::next(program.memory.begin(), choice / 16 % program.memory.size());
  auto& [start, region] = choice >= 128 ? *any_region : *program.memory.find(kRequest);
  switch (choice % 16) {
    case 0:
      region = region.sized(reader.number(2) % (2 * region.size() + 64) % 4096);
      break;
    case 1:
      program.counting(reader.number(1) % 2 ? reader.value() : reader.number(2) % 1024);
      break;
    case 2:
      program.call.buffer = reader.value();
      break;
    case 3: {
      const ObjectFacts facts{.qp_type = static_cast<uint8_t>(reader.value()),
                              .address_family = static_cast<uint16_t>(reader.value())};
      program.knowing(ObjectKind::Qp, facts).knowing(ObjectKind::CmId, facts);
      break;
    }
    default: {
      const size_t width = 1U << choice % 4;
      const size_t offset = reader.number(2) % (region.size() + 1) / width * width;
      program.storing(start + offset, Blob(reader.value()).sized(width));
    }
  }
}

}  // namespace

Scenario scenario_from(std::span<const uint8_t> recipe) {
  static const std::vector<Program> calls = well_formed_calls();
  Reader reader(recipe);
  Scenario scenario{calls[reader.number(2) % calls.size()]};
  scenario.error = reader.one_of({0, 0, 0, EINVAL, EFAULT, EOPNOTSUPP});
  const uint64_t flagged = reader.number(3);
  while (!reader.done()) damage(scenario, reader);
  const Call& call = scenario.program.call;
  for (size_t i = 0; i < 24 && call.route == Route::UverbsIoctl && call.buffer == kRequest; ++i) {
    if ((flagged >> i & 1) != 0) scenario.flagged.push_back(i);
  }
  return scenario;
}

}  // namespace abi_test
