// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/shadow/definedness.h"

#include <algorithm>

namespace runtime {

void append_bitmap(Definedness& to, std::span<const uint64_t> bitmap, unsigned first_bit,
                   uint64_t length) {
  for (size_t word = 0; length != 0; ++word) {
    uint64_t bits = bitmap[word] >> first_bit;
    if (first_bit != 0 && word + 1 < bitmap.size()) bits |= bitmap[word + 1] << (64 - first_bit);
    const uint64_t count = std::min<uint64_t>(length, 64), valid = low_bits(count);
    bits &= valid;
    if (word != 0 && (to.back().undefined & valid) == bits) {
      to.back().length += count;
    } else {
      to.push_back({count, bits == valid ? ~uint64_t{0} : bits});
    }
    length -= count;
  }
}

}  // namespace runtime
