// The program's memory, and Memcheck's view of it. Any address and size is safe to pass.
#pragma once

#include "vg-uverbs/base/valgrind_api.h"

namespace uverbscheck {

// False if any byte cannot be read.
bool read_program(Addr from, void* to, SizeT size);

// Leaves the shadow as it is.
bool write_program(Addr to, const void* from, SizeT size);

template <typename T>
bool read_program(const T* from, T& to) {
  return read_program(reinterpret_cast<Addr>(from), &to, sizeof(T));
}

struct Range {
  Addr start;
  SizeT size;

  bool operator==(const Range&) const = default;
  Addr end() const { return start + size; }
  bool contains(Addr address) const { return address - start < size; }
  Range from(Addr address) const { return {address, size - (address - start)}; }
  // Of two that do not wrap around.
  Range overlap(Range other) const {
    const Addr first = VG_MAX(start, other.start), stop = VG_MIN(end(), other.end());
    return {first, stop > first ? stop - first : 0};
  }
};

// The first byte of a range that Memcheck objects to.
struct Flaw {
  enum Kind { None, Undefined, Unaddressable } kind = None;
  Addr at = 0;

  explicit operator bool() const { return kind != None; }
};

Flaw first_flaw(Range range);
Flaw first_unaddressable(Range range);

// Changes no byte's state. It lets later searches pass over long defined stretches at once.
void compact_shadow(Range range);

// The first run of such bytes. If there is none, it is empty and at the range's end.
Range first_addressable_run(Range range);
Range first_undefined_run(Range range);

// Unaddressable bytes stay so: freed memory must not come back to life.
void define_if_addressable(Range range);
void undefine_if_addressable(Range range, UInt origin);

// Some bytes are defined only once something reads them. The definer hears of each range with an
// undefined byte that first_flaw() is about to judge, or Memcheck after settle_before_reading().
void set_late_definer(void (*definer)(Range range));
void settle_before_reading(Range range);
void settle_string_before_reading(Addr start);

}  // namespace uverbscheck
