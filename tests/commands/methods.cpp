#include "tests/commands/methods.h"

#include <cctype>
#include <cstring>

namespace commands {
namespace {

constexpr const char* kPointer = "attrs.data";

std::string lower_case(std::string name) {
  for (char& letter : name) letter = tolower(letter);
  return name;
}

void add_input(Method& method, Wire& wire, const Attribute& attribute, Bytes storage) {
  const std::string name = lower_case(attribute.id.name);
  memcpy(storage.data, &attribute.value, std::min(storage.size, sizeof attribute.value));
  const Bytes slot = method.in(attribute.id.id, storage).data;
  wire.regions.push_back(slot);
  const bool is_inline = storage.size <= slot.size;
  if (attribute.kind == Attribute::kInput) {
    wire.used = wire.used + Fields(name, is_inline ? slot.first(storage.size) : storage);
  }
  if (!is_inline) {
    wire.regions.push_back(storage);
    wire.used = wire.used + Fields(kPointer, slot);
  }
}

}  // namespace

void sweep_method(const MethodId& id, const std::vector<Attribute>& attributes,
                  const std::vector<Structured>& structs) {
  Method method(id.object, id.method, id.driver);
  Wire wire = {"ioctl", {}, {}, [&] { method.send(uverbs_fd()); }};
  std::vector<std::vector<uint8_t>> buffers;
  for (const Attribute& attribute : attributes) {
    const Bytes storage = buffers.emplace_back(attribute.size);
    if (attribute.kind == Attribute::kInput || attribute.kind == Attribute::kUnused) {
      add_input(method, wire, attribute, storage);
      continue;
    }
    const bool is_output = attribute.kind == Attribute::kOutput;
    const Bytes slot = is_output ? method.out(attribute.id.id, storage).data
                                 : method.object(attribute.id.id, attribute.value).data;
    if (attribute.kind == Attribute::kNew) {
      wire.outputs.push_back(slot);
    } else {
      wire.regions.push_back(slot);
      wire.used = wire.used + Fields(is_output ? kPointer : lower_case(attribute.id.name), slot);
    }
  }
  for (const Structured& attribute : structs) {
    method.in(attribute.id.id, attribute.bytes);
    wire.regions.push_back(attribute.bytes);
    wire.used = wire.used + attribute.used.under(lower_case(attribute.id.name));
  }
  sweep(wire);
}

void add_method(const MethodId& id, const std::vector<Attribute>& attributes, const char* variant) {
  add_scenario("ioctl", id.name, variant, [id, attributes] { sweep_method(id, attributes); });
}

}  // namespace commands
