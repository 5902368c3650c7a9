// The program's memory, and Memcheck's view of it. Any address and size is safe to pass.
#pragma once

#include "vg-uverbs/base/valgrind_api.h"

namespace uverbscheck {

// False if any byte cannot be read.
bool read_program(Addr from, void* to, SizeT size);

template <typename T>
bool read_program(const T* from, T& to) {
  return read_program(reinterpret_cast<Addr>(from), &to, sizeof(T));
}

struct Range {
  Addr start;
  SizeT size;

  bool contains(Addr address) const { return address - start < size; }
  Range from(Addr address) const { return {address, size - (address - start)}; }
};

// The first byte of a range that Memcheck objects to.
struct Flaw {
  enum Kind { None, Undefined, Unaddressable } kind = None;
  Addr at = 0;

  explicit operator bool() const { return kind != None; }
};

Flaw first_flaw(Range range);
Flaw first_unaddressable(Range range);

// Unaddressable bytes stay so: freed memory must not come back to life.
void define_if_addressable(Range range);

}  // namespace uverbscheck
