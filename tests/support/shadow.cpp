#include "tests/support/shadow.h"

#include <valgrind/memcheck.h>

#include <algorithm>

#include "tests/support/cases.h"

namespace support {
namespace {

enum State { kDefined, kUndefined, kPartlyDefined, kUnaddressable };
constexpr const char* kStateNames[] = {"defined", "undefined", "partly defined", "unaddressable"};

State state_of(const uint8_t* byte) {
  uint8_t undefined_bits = 0;
  const unsigned result = VALGRIND_GET_VBITS(byte, &undefined_bits, 1);
  if (result == 0) fail("this case needs Memcheck's shadow memory");
  if (result != 1) return kUnaddressable;
  if (undefined_bits == 0) return kDefined;
  return undefined_bits == 0xff ? kUndefined : kPartlyDefined;
}

// A request for each byte would take long over large pages.
size_t length_of_whole_blocks(Bytes bytes, State state) {
  if (state != kDefined && state != kUndefined) return 0;
  uint64_t bits[32] = {};
  const uint64_t expected = state == kDefined ? 0 : UINT64_MAX;
  size_t length = 0;
  while (bytes.size - length >= sizeof bits &&
         VALGRIND_GET_VBITS(bytes.data + length, bits, sizeof bits) == 1 &&
         std::ranges::count(bits, expected) == std::ssize(bits)) {
    length += sizeof bits;
  }
  return length;
}

size_t run_length(Bytes bytes, State state) {
  size_t length = length_of_whole_blocks(bytes, state);
  while (length < bytes.size && state_of(bytes.data + length) == state) ++length;
  return length;
}

}  // namespace

void poison(Bytes bytes) {
  VALGRIND_MAKE_MEM_UNDEFINED(bytes.data, bytes.size);
}

void define(Bytes bytes) {
  VALGRIND_MAKE_MEM_DEFINED(bytes.data, bytes.size);
}

void forbid(Bytes bytes) {
  VALGRIND_MAKE_MEM_NOACCESS(bytes.data, bytes.size);
}

std::string shadow_of(Bytes bytes) {
  std::string runs;
  while (bytes.size > 0) {
    const State state = state_of(bytes.data);
    const size_t length = run_length(bytes, state);
    runs += (runs.empty() ? "" : ", ") + std::to_string(length) + ' ' + kStateNames[state];
    bytes = bytes.from(length);
  }
  return runs;
}

bool is_defined(Bytes bytes) {
  return run_length(bytes, kDefined) == bytes.size;
}

bool is_undefined(Bytes bytes) {
  return run_length(bytes, kUndefined) == bytes.size;
}

bool is_unaddressable(Bytes bytes) {
  return run_length(bytes, kUnaddressable) == bytes.size;
}

}  // namespace support
