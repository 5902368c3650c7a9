// Holds one request against a list of the fields that the kernel uses in it. The lists in this
// directory come from reading Linux, not from abi-model.
//
// A sweep poisons the first and then the last byte of each used field, and wants one report with
// that field's name and address. Then it poisons every other byte at once, and wants silence.
#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "tests/support/cases.h"
#include "tests/support/raw.h"
#include "tests/support/shadow.h"

namespace commands {

using namespace support;

constexpr uint32_t kUnseen = 0x7777;  // A handle or id that no command has returned.

struct Field {
  std::string name;
  Bytes bytes;
};

struct Fields {
  Fields() = default;
  Fields(std::string name, Bytes bytes);
  Fields(const char* names, std::initializer_list<Bytes> members);  // For MEMBERS.

  Fields operator+(const Fields& more) const;
  Fields under(const std::string& prefix) const;

  std::vector<Field> list;
};

// MEMBERS(request, id, dest.sl) gives those members with their names.
#define MEMBERS(object, ...) \
  ::commands::Fields(#__VA_ARGS__, {MEMBERS_RESCAN(MEMBERS_EACH(object, __VA_ARGS__))})
#define MEMBERS_EACH(object, member, ...) \
  ::support::Bytes((object).member) __VA_OPT__(, MEMBERS_AGAIN MEMBERS_CALL(object, __VA_ARGS__))
#define MEMBERS_AGAIN() MEMBERS_EACH
#define MEMBERS_CALL ()
#define MEMBERS_RESCAN(...) MEMBERS_SCAN(MEMBERS_SCAN(MEMBERS_SCAN(MEMBERS_SCAN(__VA_ARGS__))))
#define MEMBERS_SCAN(...) MEMBERS_SAME(MEMBERS_SAME(MEMBERS_SAME(MEMBERS_SAME(__VA_ARGS__))))
#define MEMBERS_SAME(...) __VA_ARGS__

// Points the fields that lie in `from` at its copy.
Fields moved(Fields fields, Bytes from, const uint8_t* to);

// A command as it crosses into the kernel.
struct Wire {
  std::string route;
  std::vector<Bytes> regions;  // The bytes under test.
  Fields used;
  Body send;
  std::vector<Bytes> outputs = {};  // Only written, so undefined in every command sent.
};

void sweep(const Wire& wire);

// A legacy or extended command, swept by write() and inside INVOKE_WRITE. A legacy request's
// `response` is filled in here, and only write() uses it.
struct Write {
  uint32_t command;
  Bytes request;
  size_t response_size;
  Fields used;
  Bytes driver_request = {};
  size_t driver_response_size = 0;
  uint32_t driver = RDMA_DRIVER_MLX4;  // Any other is only swept inside INVOKE_WRITE.
  int fd = -1;                         // By default one with no context, which refuses it.
};

void sweep(const Write& write);
void sweep_rdma_cm(uint32_t command, Bytes request, size_t response_size, const Fields& used,
                   Bytes pointed_to = {});

int uverbs_fd();
int rdma_cm_fd();  // Does not block.
uint64_t scratch_response();

// Adds the case FAMILY.COMMAND.VARIANT, whose sweeps expect reports that name COMMAND. FAMILY is
// write, ioctl or cm.
void add_scenario(const std::string& family, const std::string& command, const std::string& variant,
                  const Body& body);

#define SCENARIO(family, command, variant)                                                 \
  static void family##_##command##_##variant();                                            \
  CASES(family##_##command##_##variant) {                                                  \
    ::commands::add_scenario(#family, #command, #variant, family##_##command##_##variant); \
  }                                                                                        \
  static void family##_##command##_##variant()

}  // namespace commands
