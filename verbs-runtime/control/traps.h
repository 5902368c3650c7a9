// SPDX-License-Identifier: GPL-2.0-or-later
// What the launcher's filter and the server agree on.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace runtime {

// The descriptors on which calls are trapped, and so where open nodes are put. A filter sees only
// a call's numbers. If the range is empty, calls on every descriptor are trapped.
struct DescriptorRange {
  static constexpr uint32_t kSelectLimit = 1024;

  // High, where few programs come, but clear of Valgrind's own at the top.
  static DescriptorRange below(uint64_t open_files) {
    const auto eighth = static_cast<uint32_t>(
        std::bit_floor(std::clamp<uint64_t>(open_files, 8, kSelectLimit)) / 8);
    return {6 * eighth, eighth};
  }

  bool is_valid() const { return first <= kSelectLimit && count <= kSelectLimit; }
  bool traps_all() const { return count == 0; }
  bool traps(int fd) const { return traps_all() || static_cast<uint32_t>(fd) - first < count; }

  uint32_t first, count;  // a power of two, which divides `first`
};

}  // namespace runtime
