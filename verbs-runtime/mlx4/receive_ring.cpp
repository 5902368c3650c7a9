// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/mlx4/receive_ring.h"

#include <bit>

#include "verbs-runtime/mlx4/adapter.h"

namespace runtime::mlx4 {

static_assert(kAdapter.limits.scatter_entries <= ReceiveRequest::kLongestList);

Receives::Receives(QueueMemory place, uint32_t size, uint32_t segments, bool linked)
    : place_(std::move(place)), size_(size), segments_(segments), linked_(linked) {}

uint32_t Receives::stride() const {
  return sizeof(DataSegment) * (linked_ ? std::bit_ceil(std::max(segments_, 1U) + 1) : segments_);
}

bool Receives::read_count() {
  uint32_t count = 0;
  if (!place_.memory->read_steady(place_.record, count)) return false;
  head_ = be32toh(count);
  return true;
}

bool Receives::holds_fewer_than(uint32_t count) {
  if (posted() < count) read_count();
  return posted() < count;
}

Bytes Receives::entry_at(uint32_t index) {
  constexpr uint32_t kBytesAhead = 1024;
  const size_t size = stride();
  if (ahead_.takes == 0 || index - ahead_.first >= ahead_.bytes.size() / size) {
    ahead_.bytes.resize(std::min({posted(), size_ - index, kBytesAhead / stride()}) * size);
    const iovec entries = range(place_.buffer + index * size, ahead_.bytes.size());
    const size_t got = place_.memory->gather({&entries, 1}, ahead_.bytes.data(), entries.iov_len);
    ahead_.bytes.resize(got);
    ahead_.first = index;
    ahead_.takes = posted();
    if (got < size) return {};
  }
  --ahead_.takes;
  return Bytes(ahead_.bytes).subspan((index - ahead_.first) * size, size);
}

ReceiveRing::Taken Receives::take(ReceiveRequest& request) {
  if (size_ == 0) return Taken::kEmpty;
  request.index = next_ & (size_ - 1);
  // An old count will do until it is used up.
  if ((posted() == 0 || posted() > size_) && !read_count()) return Taken::kUnreadable;
  if (posted() == 0) return Taken::kEmpty;
  if (posted() > size_) return Taken::kOverfull;
  const Bytes entry = entry_at(request.index);
  if (entry.empty()) return Taken::kUnreadable;

  SrqLink link{};
  const size_t link_size = linked_ ? sizeof link : 0;
  std::memcpy(&link, entry.data(), link_size);
  for (request.count = 0; request.count < segments_; ++request.count) {
    DataSegment segment{};
    std::memcpy(&segment, &entry[link_size + request.count * sizeof segment], sizeof segment);
    if (be32toh(segment.key) == DataSegment::kEndOfList) break;
    request.entries[request.count] = {be64toh(segment.address), be32toh(segment.length),
                                      be32toh(segment.key)};
  }
  ++taken_;
  next_ = linked_ ? be16toh(link.next) : taken_;
  return Taken::kEntry;
}

}  // namespace runtime::mlx4
