// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/uverbs/attributes.h"

namespace runtime {

Attributes::Attributes(Context& context, Caller& caller, std::span<const AttributeSpec> specs,
                       uint64_t address, size_t count)
    : call{context, caller}, address_(address), sent_(count) {
  caller.memory().copy_in(address, sent_.data(), count * sizeof(ib_uverbs_attr));
  for (const ib_uverbs_attr& attribute : sent_) {
    const auto spec = std::find_if(specs.begin(), specs.end(), [&](const AttributeSpec& candidate) {
      return candidate.id == attribute.attr_id;
    });
    if (spec == specs.end()) {
      // The library then tries the command's write() form.
      if (attribute.flags & UVERBS_ATTR_F_MANDATORY)
        refuse_routinely(EPROTONOSUPPORT,
                         "Attribute {} is marked mandatory, and the device does not know it",
                         attribute.attr_id);
      continue;
    }
    require(!has(attribute.attr_id), "Attribute {} is given twice", attribute.attr_id);
    known_.push_back(&attribute);
    check(*spec, attribute);
  }
  for (const AttributeSpec& spec : specs)
    require(!spec.mandatory || has(spec.id), "The method lacks its mandatory attribute {}",
            spec.id);
  call.driver_in = input(UVERBS_ATTR_UHW_IN);
  call.driver_out = output(UVERBS_ATTR_UHW_OUT);
}

void Attributes::check(const AttributeSpec& spec, const ib_uverbs_attr& attribute) const {
  const bool extended = spec.kind == AttributeSpec::kStruct && attribute.len > spec.max_length;
  require(!extended || call.caller.memory().is_clear(attribute.data + spec.max_length,
                                                     attribute.len - spec.max_length),
          EOPNOTSUPP,
          "Attribute {} has {} bytes, and those past the {} that the device knows are not all "
          "readable zeros",
          spec.id, attribute.len, spec.max_length);
  require(attribute.len >= spec.min_length, "Attribute {} has length {}, and needs at least {}",
          spec.id, attribute.len, spec.min_length);
  require(extended || attribute.len <= spec.max_length,
          "Attribute {} has length {}, and can have at most {}", spec.id, attribute.len,
          spec.max_length);
  require(attribute.attr_data.reserved == 0, "Attribute {} has attr_data {x}, which must be 0",
          spec.id, attribute.attr_data.reserved);
  switch (spec.kind) {
    case AttributeSpec::kHandle:
      call.context.find(spec.object_type, attribute.data_s64);
      break;
    case AttributeSpec::kCompletionFile:
      call.context.event_file(call.caller, attribute.data_s64, EventFile::Kind::kCompletion);
      break;
    case AttributeSpec::kAsyncFile:
      async_file(spec.id);
      break;
    case AttributeSpec::kNew:
      call.context.require_started();
      put_new(spec.id, call.context.next_handle());
      break;
    default:
      break;
  }
}

const ib_uverbs_attr* Attributes::find(uint16_t id) const {
  const auto found =
      std::find_if(known_.begin(), known_.end(),
                   [id](const ib_uverbs_attr* attribute) { return attribute->attr_id == id; });
  return found == known_.end() ? nullptr : *found;
}

Buffer Attributes::input(uint16_t id) const {
  const ib_uverbs_attr* attribute = find(id);
  if (!attribute || attribute->len > sizeof attribute->data) return output(id);
  return {address_of(*attribute) + offsetof(ib_uverbs_attr, data), attribute->len};
}

Buffer Attributes::output(uint16_t id) const {
  const ib_uverbs_attr* attribute = find(id);
  return attribute ? Buffer{attribute->data, attribute->len} : Buffer{};
}

uint64_t Attributes::number(uint16_t id) const {
  const ib_uverbs_attr* attribute = find(id);
  if (!attribute) return 0;
  return attribute->len == sizeof(uint32_t) ? static_cast<uint32_t>(attribute->data)
                                            : attribute->data;
}

uint32_t Attributes::flags(uint16_t id, uint32_t allowed, const char* member) const {
  require(input(id).length % sizeof(uint32_t) == 0,
          "Attribute {} has length {}, and flags take 4 or 8 bytes", id, input(id).length);
  const uint64_t unknown = number(id) & ~uint64_t{allowed};
  require(unknown == 0, "{} has the bits {x}, which the device does not know", member, unknown);
  return number(id);
}

std::shared_ptr<EventFile> Attributes::async_file(uint16_t id) const {
  return has(id) ? call.context.event_file(call.caller, number(id), EventFile::Kind::kAsync)
                 : call.context.default_async_file;
}

void Attributes::put_bytes(uint16_t id, const void* bytes, size_t size) const {
  call.caller.memory().copy_out(output(id).address, bytes, std::min(size, output(id).length));
  mark_written(id);
}

void Attributes::mark_written(uint16_t id) const {
  if (const ib_uverbs_attr* attribute = find(id)) {
    call.caller.memory().store<uint16_t>(address_of(*attribute) + offsetof(ib_uverbs_attr, flags),
                                         attribute->flags | UVERBS_ATTR_F_VALID_OUTPUT);
  }
}

void Attributes::put_new(uint16_t id, int64_t value) const {
  call.caller.memory().store(address_of(*find(id)) + offsetof(ib_uverbs_attr, data), value);
}

}  // namespace runtime
