#include "tests/abi-model/walk.h"

#include <rdma/rdma_user_ioctl_cmds.h>

#include <stdexcept>

namespace abi_test {
namespace {

void append(std::string& list, const char* separator, const std::string& item) {
  list += (list.empty() ? "" : separator) + item;
}

Seen seen(const Field& field) {
  Text name, reason, value;
  field.name(name);
  field.reason(reason);
  field.value(value);
  return {name.c_str(), reason.c_str(), value.c_str(), field.address,
          field.size,   field.verdict,  field.index};
}

std::string object_text(ObjectKind kind, uint32_t handle) {
  constexpr const char* kNames[] = {"Pd",
                                    "Mr",
                                    "Mw",
                                    "Cq",
                                    "Qp",
                                    "Ah",
                                    "Srq",
                                    "Xrcd",
                                    "Flow",
                                    "Wq",
                                    "RwqIndTbl",
                                    "Dm",
                                    "Counters",
                                    "FlowAction",
                                    "DmaHandle",
                                    "CompCounter",
                                    "DriverObject",
                                    "CompChannel",
                                    "AsyncEventFile",
                                    "CmId",
                                    "CmMulticast"};
  static_assert(std::size(kNames) == static_cast<size_t>(ObjectKind::CmMulticast) + 1);
  return kNames[static_cast<size_t>(kind)] + (" " + std::to_string(handle));
}

std::string place(Address address) {
  const auto from = [&](const std::string& name, Address start) {
    return name + "+" + std::to_string(address - start);
  };
  if (address < kRequest) return from("null", 0);
  if (address >= kWild) return from("wild", kWild);
  if (address >= kPayloads) {
    const size_t index = (address - kPayloads) / (payload_of(1) - kPayloads);
    return from("payload" + std::to_string(index), payload_of(index));
  }
  if (address >= kTarget) return from("target", kTarget);
  return address >= kResponse ? from("response", kResponse) : from("request", kRequest);
}

}  // namespace

std::string places(const std::vector<Seen>& runs) {
  std::string text;
  for (const Seen& run : runs)
    append(text, " ", place(run.address) + ":" + std::to_string(run.size));
  return text;
}

Walk::Walk(Program caller, bool wants_fields)
    : program(std::move(caller)), wants_fields_(wants_fields) {
  walk_request(program.call, program, *this, pending_);
}

Walk& Walk::writing(Address address, const Blob& contents) {
  program.storing(address, contents);
  return *this;
}

Walk& Walk::flagging(size_t attribute_index) {
  const Address address = attribute_at(attribute_index) + offsetof(ib_uverbs_attr, flags);
  uint16_t flags = 0;
  program.read(address, &flags, sizeof flags);
  flags |= UVERBS_ATTR_F_VALID_OUTPUT;
  return writing(address, flags);
}

Walk& Walk::returning(int error) {
  walk_response(pending_, error, program, *this);
  return *this;
}

std::string Walk::with_verdict(Verdict verdict) const {
  std::string names;
  for (const Seen& field : fields) {
    const bool is_framing = field.name.starts_with("hdr.") || field.name.starts_with("ex_hdr.") ||
                            field.name.starts_with("attrs.");
    if (field.verdict == verdict && !is_framing) append(names, " ", field.name);
  }
  return names;
}

const Seen& Walk::operator[](const std::string& name) const {
  for (const std::vector<Seen>* list : {&fields, &response_fields}) {
    for (const Seen& field : *list) {
      if (field.name == name) return field;
    }
  }
  throw std::out_of_range(announced + " has no field " + name);
}

void Walk::command(const CommandSeen& command) {
  if (!announced.empty() || !inputs.empty() || !fields.empty() || !handles.empty()) {
    throw std::logic_error("the command is not the first thing that the walker says");
  }
  announced = std::string(command.family) + " " + command.name + ", " + command.form;
  effect = command.effect;
}

bool Walk::buffer(const Field& bytes, Direction direction) {
  (direction == Direction::In ? inputs : outputs).push_back(seen(bytes));
  return wants_fields_;
}

void Walk::field(const Field& field) {
  fields.push_back(seen(field));
}

void Walk::unknown_attribute(uint16_t id) {
  unknown_attributes.push_back(id);
}

void Walk::undecoded_driver_data(Driver driver) {
  undecoded_drivers.push_back(driver);
}

void Walk::open_ended_output(Address address, uint64_t size) {
  open_ends.push_back({.address = address, .size = size});
}

void Walk::context_described(const ContextFacts& now) {
  contexts.push_back(now);
}

void Walk::event_taken(uint64_t uid, uint32_t type) {
  events.emplace_back(uid, type);
}

void Walk::handle_used(const Field& /*field*/, ObjectKind kind, uint32_t handle) {
  append(handles, ", ", object_text(kind, handle));
}

bool Walk::written(const Field& bytes) {
  writes.push_back(seen(bytes));
  return wants_fields_;
}

void Walk::response_field(const Field& field) {
  response_fields.push_back(seen(field));
}

void Walk::created(ObjectKind kind, uint32_t handle, const ObjectFacts& now) {
  append(changes, ", ", "created " + object_text(kind, handle));
  facts = now;
}

void Walk::changed(ObjectKind kind, uint32_t handle, const ObjectFacts& now) {
  append(changes, ", ", "changed " + object_text(kind, handle));
  facts = now;
}

void Walk::destroyed(ObjectKind kind, uint32_t handle) {
  append(changes, ", ", "destroyed " + object_text(kind, handle));
}

}  // namespace abi_test
