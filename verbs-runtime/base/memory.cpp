// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/base/memory.h"

namespace runtime {

size_t Memory::gather_in_order(std::span<const iovec> ranges, void* into, size_t total) {
  if (keeps_order_) return gather(ranges, into, total);
  size_t done = 0;
  for (const iovec& part : ranges) {
    if (part.iov_len == 0) continue;
    const size_t got = gather({&part, 1}, static_cast<uint8_t*>(into) + done, part.iov_len);
    done += got;
    if (got != part.iov_len) break;
  }
  return done;
}

size_t Memory::scatter_last_range_last(std::span<const iovec> ranges, const void* from,
                                       size_t total) {
  if (keeps_order_ || ranges.size() < 2) return scatter(ranges, from, total);
  const size_t front = total - ranges.back().iov_len;
  const size_t done = scatter(ranges.first(ranges.size() - 1), from, front);
  if (done != front) return done;
  return front + scatter(ranges.last(1), static_cast<const uint8_t*>(from) + front, total - front);
}

}  // namespace runtime
