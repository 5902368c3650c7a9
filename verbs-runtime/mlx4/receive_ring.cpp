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

ReceiveRing::Taken Receives::take(ReceiveRequest& request) {
  if (size_ == 0) return Taken::kEmpty;
  request.index = next_ & (size_ - 1);
  const size_t link = linked_ ? sizeof(SrqLink) : 0, list = segments_ * sizeof(DataSegment);

  // An SRQ's limit needs the present count; otherwise an old one will do until it is used up.
  if (linked_ || posted() == 0) {
    uint32_t count = 0;
    if (!place_.memory->read_steady(place_.record, count)) return Taken::kUnreadable;
    head_ = be32toh(count);
  }
  if (posted() == 0) return Taken::kEmpty;
  if (posted() > size_) return Taken::kOverfull;

  struct {
    SrqLink link{};
    DataSegment list[ReceiveRequest::kLongestList];
  } entry;
  uint8_t* start = reinterpret_cast<uint8_t*>(&entry) + sizeof entry.link - link;
  if (!place_.memory->read(place_.buffer + uint64_t{request.index} * stride(), start, link + list))
    return Taken::kUnreadable;
  request.count = 0;
  for (const DataSegment& segment : std::span(entry.list, segments_)) {
    if (be32toh(segment.key) == DataSegment::kEndOfList) break;
    request.entries[request.count++] = {be64toh(segment.address), be32toh(segment.length),
                                        be32toh(segment.key)};
  }
  ++taken_;
  next_ = linked_ ? be16toh(entry.link.next) : taken_;
  return Taken::kEntry;
}

}  // namespace runtime::mlx4
