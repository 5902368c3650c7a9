#include "tests/abi-model/program.h"

#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/rdma_user_cm.h>
#include <rdma/rdma_user_ioctl_cmds.h>

#include <algorithm>
#include <cstring>

namespace abi_test {
namespace {

Program calling(Route route, const Blob& bytes, size_t response_size) {
  Program program;
  program.call = {route, kRequest, bytes.size(), Driver::Mlx4};
  return program.mapping(kRequest, bytes).mapping(kResponse, zeros(response_size));
}

uint16_t words(size_t bytes, size_t word_size) {
  return (bytes + word_size - 1) / word_size;
}

}  // namespace

Blob::Blob(const void* from, size_t size)
    : bytes(static_cast<const uint8_t*>(from), static_cast<const uint8_t*>(from) + size) {}

Blob Blob::sized(size_t size) const {
  Blob result = *this;
  result.bytes.resize(size);
  return result;
}

Blob operator+(Blob left, const Blob& right) {
  left.bytes.insert(left.bytes.end(), right.bytes.begin(), right.bytes.end());
  return left;
}

Blob zeros(size_t size) {
  return Blob().sized(size);
}

Program& Program::on(Driver driver) {
  call.driver = driver;
  return *this;
}

Program& Program::in_context(Var var, uint64_t value) {
  call.context.set(var, value);
  return *this;
}

Program& Program::counting(uint64_t count) {
  call.count = count;
  return *this;
}

Program& Program::mapping(Address address, const Blob& contents) {
  memory[address] = contents;
  return *this;
}

Program& Program::storing(Address address, const Blob& contents) {
  for (auto& [start, region] : memory) {
    const uint64_t offset = address - start;
    if (offset >= region.size()) continue;
    std::copy_n(contents.bytes.begin(), std::min(contents.size(), region.size() - offset),
                &region.bytes[offset]);
  }
  return *this;
}

Program& Program::knowing(ObjectKind kind, const ObjectFacts& facts, uint32_t handle) {
  objects[{kind, handle}] = facts;
  return *this;
}

bool Program::read(Address from, void* to, size_t size) {
  auto region = memory.upper_bound(from);
  if (region == memory.begin()) return false;
  const auto& [start, contents] = *--region;
  const uint64_t offset = from - start;
  if (offset >= contents.size() || size > contents.size() - offset) return false;
  std::memcpy(to, &contents.bytes[offset], size);
  return true;
}

const ObjectFacts* Program::facts(ObjectKind kind, uint32_t handle) {
  const auto found = objects.find({kind, handle});
  return found != objects.end() ? &found->second : nullptr;
}

const ObjectFacts* Program::cm_id_with_uid(uint64_t uid) {
  for (const auto& [key, known] : objects) {
    if (key.first == ObjectKind::CmId && known.user_handle == uid) return &known;
  }
  return nullptr;
}

Program legacy(uint32_t opcode, const Blob& request, size_t response_size) {
  const ib_uverbs_cmd_hdr header{opcode, words(sizeof header + request.size(), 4),
                                 words(response_size, 4)};
  return calling(Route::UverbsWrite, header + request, response_size);
}

Program extended(uint32_t opcode, const Blob& request, const Blob& driver_request,
                 size_t response_size, size_t driver_response_size) {
  const ib_uverbs_cmd_hdr header{opcode | IB_USER_VERBS_CMD_FLAG_EXTENDED, words(request.size(), 8),
                                 words(response_size, 8)};
  const size_t all_responses = response_size + driver_response_size;
  const ib_uverbs_ex_cmd_hdr more{all_responses != 0 ? kResponse : 0,
                                  words(driver_request.size(), 8), words(driver_response_size, 8)};
  return calling(Route::UverbsWrite,
                 Blob(header) + more + request.sized(header.in_words * 8) +
                     driver_request.sized(more.provider_in_words * 8),
                 all_responses);
}

Program rdma_cm(uint32_t opcode, const Blob& request, size_t response_size) {
  const rdma_ucm_cmd_hdr header{opcode, words(request.size(), 1), words(response_size, 1)};
  return calling(Route::CmWrite, header + request, response_size);
}

Argument in(uint16_t id, const Blob& value) {
  return {id, Argument::In, value};
}

Argument out(uint16_t id, size_t size) {
  return {id, Argument::Out, zeros(size)};
}

Argument handle(uint16_t id, uint64_t value) {
  return {id, Argument::Object, value};
}

Program method(uint16_t object, uint16_t id, const std::vector<Argument>& arguments,
               Driver driver) {
  ib_uverbs_ioctl_hdr header{};
  header.length = sizeof header + arguments.size() * sizeof(ib_uverbs_attr);
  header.object_id = object;
  header.method_id = id;
  header.num_attrs = arguments.size();
  header.driver_id = static_cast<uint32_t>(driver);

  Program program;
  Blob bytes = header;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Argument& argument = arguments[i];
    ib_uverbs_attr attribute{.attr_id = argument.id, .flags = UVERBS_ATTR_F_MANDATORY};
    if (argument.kind != Argument::Object) attribute.len = argument.contents.size();
    if (argument.kind == Argument::Out || attribute.len > sizeof attribute.data) {
      attribute.data = payload_of(i);
      program.mapping(attribute.data, argument.contents);
    } else {
      std::memcpy(&attribute.data, argument.contents.sized(8).bytes.data(), sizeof attribute.data);
    }
    bytes = bytes + attribute;
  }
  program.call = {Route::UverbsIoctl, kRequest, 0, Driver::Unknown};
  return program.mapping(kRequest, bytes);
}

Program invoke_write(uint32_t command, std::vector<Argument> arguments, Driver driver) {
  arguments.insert(arguments.begin(), in(UVERBS_ATTR_WRITE_CMD, uint64_t{command}));
  return method(UVERBS_OBJECT_DEVICE, UVERBS_METHOD_INVOKE_WRITE, arguments, driver);
}

}  // namespace abi_test
