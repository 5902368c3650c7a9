// A command's core struct and its driver data, whichever framing carries them.
#include "abi-model/commands/catalog.h"
#include "abi-model/commands/symbols.h"
#include "abi-model/walk/framing.h"

namespace abi_model {
namespace {

constexpr Scope kResponseScope{.name = "response"};

struct Output {
  Buffer buffer;
  Extent extent = Extent::Filled;
};

Output core_response(const Context& context) {
  const Command* command = context.state.command;
  Buffer buffer{.parent = &kResponseScope, .bytes = context.state.response};
  if (command == nullptr) return {buffer, Extent::Filled};
  for (const Response& choice : command->responses) {
    if (!context.holds(choice.condition, kResponseScope)) continue;
    buffer.members = choice.layout.members;
    return {buffer, choice.extent};
  }
  if (command->response.empty()) return {};
  buffer.members = command->response.members;
  return {buffer, command->extent};
}

bool reaches_driver(const Pending& state) {
  return state.command == nullptr || state.command->driver_call != DriverCall::None;
}

// The driver, if the model knows what it does with this command.
const DriverModel* modelled_driver(const Pending& state) {
  const DriverModel* driver = find_driver(state.call.driver);
  if (driver == nullptr || state.command == nullptr) return nullptr;
  const bool is_modelled =
      state.driver_data != nullptr || driver->is_without_data(state.command->driver_call);
  return is_modelled ? driver : nullptr;
}

// Those that older kernels have too.
List<Member> members_in_every_kernel(const Layout& layout) {
  size_t count = 0;
  while (count < layout.members.size() && !layout.members.begin()[count].is_appended) ++count;
  return List<Member>(layout.members.begin(), count);
}

Output driver_response(const Context& context, const DriverModel* driver) {
  const Pending& state = context.state;
  if (state.driver_response.length == 0) return {};
  Buffer buffer{.parent = &kResponseScope, .prefix = "driver_data", .bytes = state.driver_response};
  if (driver == nullptr) return reaches_driver(state) ? Output{buffer, Extent::Filled} : Output{};
  const DriverData* data = state.driver_data;
  if (data == nullptr) return {};
  buffer.prefix = driver->name;
  const bool says_its_length =
      data->extent == Extent::ResponseLength || data->extent == Extent::Filled;
  buffer.members =
      says_its_length ? data->response.members : members_in_every_kernel(data->response);
  return {buffer, data->extent};
}

const DriverData* find_driver_data(const Context& context) {
  const DriverModel* driver = find_driver(context.state.call.driver);
  if (driver == nullptr || context.state.command == nullptr) return nullptr;
  for (const DriverData& data : driver->data) {
    if (data.call == context.state.command->driver_call && context.holds(data.condition, {})) {
      return &data;
    }
  }
  return nullptr;
}

void check_driver_request(Context& context, const DriverModel& driver, Input request) {
  const DriverData* data = context.state.driver_data;
  Buffer buffer{.prefix = driver.name, .bytes = request.bytes, .place = request.place};
  if (reaches_driver(context.state) && context.holds(kRobustUdata, {})) buffer.surplus = Use::Zero;
  if (data != nullptr) {
    buffer.members = data->request.members;
    if (data->copy == DriverData::ThenZeros) buffer.surplus = Use::Zero;
    if (data->copy == DriverData::Whole && request.place == Buffer::Own &&
        buffer.bytes.length < data->request.size()) {
      buffer.bytes.length = data->request.size();
    }
  }
  capture(context, buffer);
  check_input(context, buffer);
}

void offer_open_end(Context& context, const Output& response) {
  const Range room = context.state.driver_response;
  // The walk of the response reads its length from there.
  const Resolved length = response.extent == Extent::ResponseLength
                              ? resolve(response.buffer.scope(), "response_length")
                              : Resolved{};
  const uint64_t start = length.member != nullptr ? length.offset + length.member->size : 0;
  if (room.length > start) {
    context.observer.open_ended_output(room.address + start, room.length - start);
  }
}

}  // namespace

void announce(Context& context, const Command* command, const char* form) {
  context.state.command = command;
  context.observer.command(
      {.family = context.state.call.route == Route::CmWrite ? "rdma_cm" : "uverbs",
       .name = command != nullptr ? command->name : "UNKNOWN",
       .form = form,
       .decoded = command != nullptr,
       .effect = command != nullptr ? command->effect : Effect::None});
}

void check_header(Context& context, const char* name, const Layout& header, Range bytes) {
  check_input(context, {.prefix = name, .bytes = bytes, .members = header.members});
}

void check_core(Context& context, Input request, Use surplus) {
  if (const Command* command = context.state.command) {
    const Buffer buffer{.label = "request",
                        .bytes = request.bytes,
                        .members = command->request.members,
                        .surplus = surplus,
                        .place = request.place};
    capture(context, buffer);
    check_input(context, buffer);
  } else {
    check_unparsed(context, "request", request.bytes, Use::Undecoded, request.place);
  }
  const Output response = core_response(context);
  check_output(context, response.buffer, response.extent);
}

void check_driver_data(Context& context, Input request) {
  Pending& state = context.state;
  if (request.bytes.length == 0 && state.driver_response.length == 0) return;
  state.driver_data = find_driver_data(context);
  const DriverModel* driver = modelled_driver(state);
  if (driver != nullptr) {
    if (request.bytes.length != 0) check_driver_request(context, *driver, request);
  } else {
    // Without a command, nothing is known to reach the driver.
    if (state.command != nullptr && state.command->driver_call != DriverCall::Wrapped) {
      context.observer.undecoded_driver_data(state.call.driver);
    }
    check_unparsed(context, "driver_data", request.bytes, Use::Undecoded, request.place);
  }
  const Output response = driver_response(context, driver);
  check_output(context, response.buffer, response.extent);
  if (driver != nullptr && reaches_driver(state)) offer_open_end(context, response);
}

void report_core_response(Context& context) {
  const Output response = core_response(context);
  report_written(context, response.buffer, response.extent);
  capture(context, response.buffer);
}

void report_driver_response(Context& context) {
  if (context.state.driver_response.length == 0) return;
  Output response = driver_response(context, modelled_driver(context.state));
  response.buffer.bytes.length = report_written(context, response.buffer, response.extent);
  capture(context, response.buffer);
}

}  // namespace abi_model
