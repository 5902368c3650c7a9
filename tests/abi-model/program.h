// A program that is about to make one call: its memory and its objects, at made-up addresses.
#pragma once

#include <cstdint>
#include <map>
#include <type_traits>
#include <vector>

#include "abi-model/declare/condition.h"
#include "abi-model/walker.h"

namespace abi_test {

using namespace abi_model;

constexpr Address kRequest = 0x1000000;
constexpr Address kResponse = 0x2000000;
constexpr Address kTarget = 0x3000000;    // of a pointer in a request
constexpr Address kPayloads = 0x4000000;  // of attributes
constexpr Address kWild = 0xdead0000;

constexpr Address attribute_at(size_t index) {
  return kRequest + 24 + 16 * index;
}
constexpr Address payload_of(size_t attribute_index) {
  return kPayloads + 0x100000 * attribute_index;
}

struct Blob {
  std::vector<uint8_t> bytes;

  Blob() = default;
  Blob(const void* from, size_t size);
  template <typename T>
  requires std::is_trivially_copyable_v<T> Blob(const T& value) : Blob(&value, sizeof value) {}

  // Cut, or filled up with zeros.
  Blob sized(size_t size) const;
  size_t size() const { return bytes.size(); }
};

Blob operator+(Blob left, const Blob& right);
Blob zeros(size_t size);

class Program final : public Host {
 public:
  Call call{};
  std::map<Address, Blob> memory;
  std::map<std::pair<ObjectKind, uint32_t>, ObjectFacts> objects;

  Program& on(Driver driver);
  // In a context whose start set one of the Vars that last.
  Program& in_context(Var var, uint64_t value);
  Program& counting(uint64_t count);
  Program& mapping(Address address, const Blob& contents);
  // Overwrites what is mapped, as far as it is.
  Program& storing(Address address, const Blob& contents);
  Program& knowing(ObjectKind kind, const ObjectFacts& facts, uint32_t handle = 0);

  bool read(Address from, void* to, size_t size) override;
  const ObjectFacts* facts(ObjectKind kind, uint32_t handle) override;
  const ObjectFacts* cm_id_with_uid(uint64_t uid) override;
};

// These frame a command as the libraries do. Responses go to kResponse, which holds zeros; a legacy
// or rdma_cm request has to name that address itself.
Program legacy(uint32_t opcode, const Blob& request, size_t response_size = 0);
Program extended(uint32_t opcode, const Blob& request, const Blob& driver_request = {},
                 size_t response_size = 0, size_t driver_response_size = 0);
Program rdma_cm(uint32_t opcode, const Blob& request, size_t response_size = 0);

struct Argument {
  uint16_t id;
  enum Kind : uint8_t { In, Out, Object } kind;
  Blob contents;
};

Argument in(uint16_t id, const Blob& value);
Argument out(uint16_t id, size_t size);
Argument handle(uint16_t id, uint64_t value = 0);

Program method(uint16_t object, uint16_t id, const std::vector<Argument>& arguments,
               Driver driver = Driver::Mlx4);
// The command is the first attribute.
Program invoke_write(uint32_t command, std::vector<Argument> arguments,
                     Driver driver = Driver::Mlx4);

}  // namespace abi_test
