// RDMA_VERBS_IOCTL: ib_uverbs_ioctl, uverbs_process_attr and INVOKE_WRITE.
#include "abi-model/commands/catalog.h"
#include "abi-model/walk/framing.h"
#include "abi-model/walk/member_walk.h"
#include "abi-model/walk/wire.h"

namespace abi_model {
namespace {

constexpr uint16_t kValidOutput = 2;
enum InvokeWriteAttribute : uint16_t { kCoreIn, kCoreOut, kWriteCommand };

// Driver data is walked apart, by check_driver_data.
constexpr Attribute kDriverIn = input(kUhwIn, opaque("driver_data"));
constexpr Attribute kDriverOut = output(kUhwOut, opaque("driver_data"));

// One attribute of the call.
struct Entry {
  Descriptor wire{};
  uint16_t index = 0;
  Address address = 0;
  const Attribute* declared = nullptr;
  const char* prefix = "";

  Range data() const { return {address + offsetof(Descriptor, data), sizeof wire.data}; }
  Range flags() const { return {address + offsetof(Descriptor, flags), sizeof wire.flags}; }
  bool is(Attribute::Kind kind) const { return declared != nullptr && declared->kind == kind; }
  bool is_input() const { return is(Attribute::In) || is(Attribute::EnumIn); }
  bool is_inline() const { return is_input() && wire.length <= sizeof wire.data; }

  Range payload() const {
    if (is(Attribute::Value) || is(Attribute::NewValue)) return data();
    return {is_inline() ? data().address : wire.data, wire.length};
  }

  Buffer buffer() const {
    Buffer result{.prefix = prefix, .label = "attrs", .bytes = payload()};
    if (declared != nullptr) {
      result.label = declared->member.name;
      result.members = List<Member>(&declared->member);
    }
    return result;
  }
};

bool is_invoke_write(const Command* method) {
  return method != nullptr && method->object == 0 && method->opcode == 0;
}

// Whether the attribute carries a part of a command that is walked as a whole.
bool is_command_part(const Pending& state, const Entry& entry) {
  return entry.declared == &kDriverIn || entry.declared == &kDriverOut ||
         (is_invoke_write(state.method) && entry.declared != nullptr &&
          entry.wire.id != kWriteCommand);
}

const Attribute* find_attribute(List<Attribute> attributes, uint16_t id) {
  for (const Attribute& attribute : attributes) {
    if (attribute.id == id) return &attribute;
  }
  return nullptr;
}

void find_declaration(const Pending& state, Entry& entry) {
  const Command* method = state.method;
  if (method == nullptr) return;
  const uint16_t id = entry.wire.id;
  if (method->driver_call != DriverCall::None && (id == kUhwIn || id == kUhwOut)) {
    entry.declared = id == kUhwIn ? &kDriverIn : &kDriverOut;
    return;
  }
  entry.declared = find_attribute(method->attributes, id);
  const DriverModel* driver = find_driver(state.call.driver);
  if (entry.declared != nullptr || driver == nullptr) return;
  for (const MethodExtension& extension : driver->extensions) {
    if (!same_text(extension.method, method->name)) continue;
    entry.declared = find_attribute(extension.attributes, id);
    if (entry.declared != nullptr) entry.prefix = driver->name;
  }
}

// Stops at an attribute that cannot be read, and gives the number visited.
template <typename Visit>
uint16_t for_each_entry(Context& context, Visit visit) {
  const Pending& state = context.state;
  for (uint16_t i = 0; i < state.attribute_count; ++i) {
    Entry entry{.index = i,
                .address = state.call.buffer + sizeof(IoctlHeader) + i * sizeof(Descriptor)};
    if (!context.host.read(entry.address, &entry.wire, sizeof entry.wire)) return i;
    find_declaration(state, entry);
    visit(entry);
  }
  return state.attribute_count;
}

void announce_method(Context& context) {
  const Command* command = context.state.method;
  if (!is_invoke_write(command)) {
    announce(context, command, "ioctl");
    return;
  }
  for_each_entry(context, [&](const Entry& entry) {
    if (entry.wire.id == kWriteCommand) command = find_write_command(entry.wire.data);
  });
  announce(context, command, "INVOKE_WRITE");
}

// Everything in the attribute's 16 bytes but an inline payload or a handle.
void report_descriptor(Context& context, const Entry& entry) {
  const Scope attrs{.name = "attrs", .index = entry.index};
  const bool known = entry.declared != nullptr;
  const auto report = [&](const char* name, uint64_t offset, uint64_t length, Use use,
                          const char* ignored_because) {
    report_bytes(context, attrs, name, {entry.address + offset, length}, use, ignored_because);
  };
  const char* unknown = known ? nullptr : "the attribute is unknown";
  report("attr_id", 0, 2, Use::Used, nullptr);
  report("len", 2, 2, Use::Used, unknown);
  report("flags", 4, 2, Use::Used, known ? "the attribute is known" : nullptr);
  report("attr_data", 6, 2, entry.is(Attribute::EnumIn) ? Use::Used : Use::Zero, unknown);
  if (entry.is_inline()) {
    report("data", 8 + entry.wire.length, 8 - entry.wire.length, Use::Used, "it lies beyond len");
  } else if (entry.is(Attribute::NewValue)) {
    report_bytes(context, {}, entry.declared->member.name, entry.data(), Use::Used,
                 "the kernel stores the new object's number there");
  } else if (!entry.is(Attribute::Value)) {
    report("data", 8, 8, Use::Used, entry.wire.length == 0 && known ? "len is 0" : unknown);
  }
}

void capture_entry(Context& context, const Entry& entry) {
  Pending& state = context.state;
  if ((entry.wire.flags & kValidOutput) != 0) {
    state.flagged_before[entry.index / 64] |= uint64_t{1} << entry.index % 64;
  }
  if (entry.declared == nullptr) {
    context.observer.unknown_attribute(entry.wire.id);
  } else if (entry.is(Attribute::NewValue)) {
    state.new_handle_before = entry.wire.data;
  } else if (!entry.is(Attribute::Out) && !is_command_part(state, entry)) {
    capture(context, entry.buffer());
  }
}

void check_payloads(Context& context, Buffer::Place inline_place) {
  Pending& state = context.state;
  Input core, driver;
  bool has_core = false, has_driver = false;
  for_each_entry(context, [&](const Entry& entry) {
    if (entry.declared == nullptr || entry.is(Attribute::NewValue)) return;
    Buffer buffer = entry.buffer();
    if (entry.is_inline() || entry.is(Attribute::Value)) buffer.place = inline_place;
    const bool is_part = is_command_part(state, entry);
    const bool is_driver = entry.wire.id >= kUhwIn;
    if (entry.is(Attribute::Out)) {
      if (is_part) (is_driver ? state.driver_response : state.response) = buffer.bytes;
      if (!is_part) check_output(context, buffer, entry.declared->extent);
    } else if (!is_part) {
      check_input(context, buffer);
    } else if (bool& seen = is_driver ? has_driver : has_core; !seen) {
      (is_driver ? driver : core) = {buffer.bytes, buffer.place};
      seen = true;
    } else {
      // The kernel refuses a repeated attribute.
      check_unparsed(context, buffer.label, buffer.bytes, Use::Undecoded, buffer.place);
    }
  });
  if (is_invoke_write(state.method)) check_core(context, core, Use::Zero);
  check_driver_data(context, driver);
}

// The kernel flags each output that it fills. A flag that was there before proves nothing.
bool was_filled(const Pending& state, const Entry& entry, int error) {
  if ((entry.wire.flags & kValidOutput) == 0) return false;
  const bool before = (state.flagged_before[entry.index / 64] >> entry.index % 64 & 1) != 0;
  if (entry.declared == nullptr) return !before;
  return entry.is(Attribute::Out) && (!before || error == 0);
}

void report_output(Context& context, const Entry& entry) {
  if (entry.declared == &kDriverOut) {
    report_driver_response(context);
  } else if (is_command_part(context.state, entry)) {
    report_core_response(context);
  } else {
    report_written(context, entry.buffer(),
                   entry.declared != nullptr ? entry.declared->extent : Extent::Filled);
  }
  report_written(context, {.prefix = "attrs", .label = "flags", .bytes = entry.flags()},
                 Extent::Filled);
}

}  // namespace

void walk_ioctl_request(Context& context) {
  Pending& state = context.state;
  IoctlHeader header{};
  if (context.host.read(state.call.buffer, &header, sizeof header)) {
    state.call.driver = static_cast<Driver>(header.driver_id);
    context.set(Var::Driver, header.driver_id);
    state.method = find_method(header.object_id, header.method_id, state.call.driver);
    // Where the two lengths disagree, only what both cover is sure to be an attribute.
    const uint64_t length = smaller(header.length, state.call.page_size);
    const uint64_t room = length > sizeof header ? length - sizeof header : 0;
    state.attribute_count = smaller(header.num_attrs, room / sizeof(Descriptor));
  }
  announce_method(context);
  check_header(context, "hdr", kIoctlHeader, {state.call.buffer, sizeof header});

  const Range all{state.call.buffer + sizeof header, state.attribute_count * sizeof(Descriptor)};
  const bool wanted = offer_input(context, {.prefix = "attrs", .bytes = all});
  state.attribute_count = for_each_entry(context, [&](const Entry& entry) {
    if (wanted) report_descriptor(context, entry);
    capture_entry(context, entry);
  });
  if (const uint64_t read = state.attribute_count * sizeof(Descriptor); wanted) {
    report_bytes(context, {}, "attrs", {all.address + read, all.length - read}, Use::Used);
  }
  check_payloads(context, wanted ? Buffer::InlineWanted : Buffer::InlineDeclined);
}

void walk_ioctl_response(Context& context, int error) {
  const Pending& state = context.state;
  // One output may count the entries of another, so all are captured first.
  for_each_entry(context, [&](const Entry& entry) {
    if (entry.is(Attribute::NewValue)) {
      // The number is stored before the handler runs, and stays if that fails.
      if (error != 0 && entry.wire.data == state.new_handle_before) return;
      report_written(context, entry.buffer(), Extent::Filled);
      capture(context, entry.buffer());
    } else if (was_filled(state, entry, error) && !is_command_part(state, entry)) {
      capture(context, entry.buffer());
    }
  });
  for_each_entry(context, [&](const Entry& entry) {
    if (was_filled(state, entry, error)) report_output(context, entry);
  });
}

}  // namespace abi_model
