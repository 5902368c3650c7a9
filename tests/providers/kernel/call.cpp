#include "tests/providers/kernel/call.h"

namespace mock {

void Call::load_method(uint64_t header_address) {
  const auto header = caller.memory().load<ib_uverbs_ioctl_hdr>(header_address);
  if (header.length != sizeof header + header.num_attrs * sizeof(ib_uverbs_attr) ||
      header.driver_id != device.driver.id)
    refuse(EINVAL);
  object_id_ = header.object_id;
  method_id_ = header.method_id;
  for (size_t index = 0; index < header.num_attrs; ++index) {
    const uint64_t address = header_address + sizeof header + index * sizeof(ib_uverbs_attr);
    const auto value = caller.memory().load<ib_uverbs_attr>(address);
    if (!attributes_.emplace(value.attr_id, Attribute{value, address}).second) refuse(EINVAL);
  }
}

bool Call::insists_on_attribute_after(uint32_t id) const {
  return std::any_of(
      attributes_.upper_bound(id), attributes_.lower_bound(kDriverNamespace),
      [](const auto& entry) { return (entry.second.value.flags & UVERBS_ATTR_F_MANDATORY) != 0; });
}

Buffer Call::input(uint32_t id) const {
  const Buffer buffer = output(id);
  if (!has(id) || buffer.size > sizeof(uint64_t)) return buffer;
  return {mandatory(id).address + offsetof(ib_uverbs_attr, data), buffer.size};
}

Buffer Call::output(uint32_t id) const {
  return has(id) ? Buffer{mandatory(id).value.data, mandatory(id).value.len} : Buffer{};
}

void Call::mark_written(uint32_t id) {
  if (!has(id)) return;
  const Attribute& attribute = mandatory(id);
  caller.memory().store<uint16_t>(attribute.address + offsetof(ib_uverbs_attr, flags),
                                  attribute.value.flags | UVERBS_ATTR_F_VALID_OUTPUT);
}

void Call::read(Buffer from, void* into, size_t size) {
  caller.memory().copy_in(from.address, into, std::min(from.size, size));
}

void Call::write(Buffer to, const void* data, size_t size, bool zero_the_rest) {
  size = std::min(size, to.size);
  caller.memory().copy_out(to.address, data, size);
  if (zero_the_rest) caller.memory().store_padded(to.address + size, to.size - size, char{});
}

void Call::write_attribute(uint32_t id, const void* data, size_t size, bool zero_the_rest) {
  write(output(id), data, size, zero_the_rest);
  mark_written(id);
}

void Call::ask_driver(Verb verb, Object& object) {
  if (is_new_kernel() && device.driver.cleared_responses & set_of(verb))
    write(driver_out, nullptr, 0, true);
  if (device.driver.answer) device.driver.answer(verb, *this, object);
}

void Call::ask_driver_to_make(Verb verb, Object& object) {
  try {
    ask_driver(verb, object);
  } catch (const runtime::Refusal&) {
    context.destroy(object.kind, object.handle);
    throw;
  }
}

Object& Call::create(uint32_t id) {
  const Attribute& attribute = mandatory(id);
  Object& object = context.create(object_id_);
  set_data(attribute, object.handle);
  return object;
}

Object& Call::find(uint32_t kind, uint32_t id) {
  return context.find(kind, mandatory(id).value.data);
}

void Call::create_event_file(uint32_t id) {
  const Attribute& attribute = mandatory(id);
  set_data(attribute, context.create_event_file(caller));
}

const Call::Attribute& Call::mandatory(uint32_t id) const {
  if (!has(id)) refuse(EINVAL);
  return attributes_.at(id);
}

void Call::set_data(const Attribute& attribute, uint64_t data) {
  caller.memory().store(attribute.address + offsetof(ib_uverbs_attr, data), data);
}

}  // namespace mock
