// Scenarios for native ioctl methods, each declared as a list of attributes.
#pragma once

#include "tests/commands/sweep.h"

namespace commands {

struct AttributeId {
  uint16_t id;
  const char* name;  // In upper case, without its prefix.
};

#define ATTR(prefix, name)               \
  ::commands::AttributeId {              \
    UVERBS_ATTR_##prefix##_##name, #name \
  }

struct Attribute {
  enum Kind {
    kInput,   // `size` bytes, inline or behind a pointer
    kUnused,  // the same, but the handler never acts on them
    kObject,  // a handle or a descriptor
    kNew,     // the kernel stores an id here
    kOutput,  // a pointer to `size` bytes
  };
  Kind kind;
  AttributeId id;
  size_t size = 0;
  uint64_t value = 0;
};

inline Attribute input(AttributeId id, size_t size, uint64_t value = 0) {
  return {Attribute::kInput, id, size, value};
}
inline Attribute constant(AttributeId id, uint64_t value = 0) {
  return input(id, sizeof value, value);
}
inline Attribute unused(AttributeId id, size_t size) {
  return {Attribute::kUnused, id, size};
}
inline Attribute object(AttributeId id) {
  return {Attribute::kObject, id, 0, kUnseen};
}
inline Attribute created(AttributeId id) {
  return {Attribute::kNew, id};
}
inline Attribute output(AttributeId id, size_t size) {
  return {Attribute::kOutput, id, size};
}

struct MethodId {
  const char* name;
  uint16_t object;
  uint16_t method;
  uint32_t driver = RDMA_DRIVER_MLX4;
};

#define METHOD(object, name)                            \
  ::commands::MethodId {                                \
#name, UVERBS_OBJECT_##object, UVERBS_METHOD_##name \
  }

// An attribute whose members have names of their own, or verdicts that differ.
struct Structured {
  AttributeId id;
  Bytes bytes;
  Fields used;
};

// Sweeps each attribute's `data` and what an input points to.
void sweep_method(const MethodId& id, const std::vector<Attribute>& attributes,
                  const std::vector<Structured>& structs = {});

void add_method(const MethodId& id, const std::vector<Attribute>& attributes,
                const char* variant = "plain");

}  // namespace commands
