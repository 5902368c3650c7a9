// SPDX-License-Identifier: GPL-2.0-or-later
// Which bytes of a message are undefined.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace runtime {

// Byte i of it is undefined if bit i % 64 is set. So an array of padded structs is often one.
struct Stretch {
  uint64_t length;
  uint64_t undefined;
};

using Definedness = std::vector<Stretch>;

// Adds `length` bytes from a bitmap of the undefined ones, starting at a bit of its first word.
void append_bitmap(Definedness& to, std::span<const uint64_t> bitmap, unsigned first_bit,
                   uint64_t length);

// The bits below `count`, which may be 64 or more.
inline uint64_t low_bits(uint64_t count) {
  return count < 64 ? (uint64_t{1} << count) - 1 : ~uint64_t{0};
}

}  // namespace runtime
