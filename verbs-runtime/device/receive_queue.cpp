// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/receive_queue.h"

#include <bit>

#include "verbs-runtime/device/fabric.h"

namespace runtime {

using mlx4::DataSegment;

namespace {

ReceiveQueue shared_queue(const Srq::Setup& setup, const QueueMemory& place) {
  require(setup.max_wr < kMaxWqes && setup.max_sge <= kMaxSrqSge);
  ReceiveQueue queue(place, std::bit_ceil(setup.max_wr + 1), setup.max_sge, true);
  require_pinnable(*place.memory, place.buffer, uint64_t{queue.size()} * queue.stride(), false);
  require_pinnable(*place.memory, place.record, sizeof(uint32_t), false);
  return queue;
}

}  // namespace

ReceiveQueue::ReceiveQueue(QueueMemory place, uint32_t size, uint32_t segments, bool linked)
    : place_(std::move(place)), size_(size), segments_(segments), linked_(linked) {}

uint32_t ReceiveQueue::stride() const {
  return sizeof(DataSegment) * (linked_ ? std::bit_ceil(std::max(segments_, 1U) + 1) : segments_);
}

ReceiveQueue::Taken ReceiveQueue::take(ReceiveEntry& entry) {
  if (size_ == 0) return Taken::kEmpty;
  entry.index = next_ & (size_ - 1);
  const size_t link = linked_ ? sizeof(mlx4::SrqLink) : 0, list = segments_ * sizeof(DataSegment);

  // An SRQ's limit needs the present count; otherwise an old one will do until it is used up.
  if (linked_ || posted() == 0) {
    uint32_t count = 0;
    if (!place_.memory->read_steady(place_.record, count)) return Taken::kFault;
    head_ = be32toh(count);
  }
  if (posted() == 0) return Taken::kEmpty;
  if (posted() > size_) return Taken::kFault;

  mlx4::SrqLink next{};
  uint8_t bytes[sizeof next + sizeof entry.segments];
  if (!place_.memory->read(place_.buffer + uint64_t{entry.index} * stride(), bytes, link + list))
    return Taken::kFault;
  std::memcpy(&next, bytes, link);
  std::memcpy(entry.segments, bytes + link, list);
  entry.count = 0;
  while (entry.count < segments_ &&
         be32toh(entry.segments[entry.count].key) != DataSegment::kEndOfList)
    ++entry.count;
  ++taken_;
  next_ = linked_ ? be16toh(next.next) : taken_;
  return Taken::kEntry;
}

Srq::Srq(Fabric& fabric, const Setup& setup, const QueueMemory& place)
    : number(fabric.srqs, this),
      pd(setup.pd),
      async_events(setup.async_file, setup.cookie),
      queue_(shared_queue(setup, place)) {}

void Srq::arm(uint32_t limit) {
  require(limit < queue_.size());
  limit_ = limit;
}

ReceiveQueue::Taken Srq::take(ReceiveEntry& entry) {
  const ReceiveQueue::Taken taken = queue_.take(entry);
  if (taken == ReceiveQueue::Taken::kEntry && queue_.posted() < limit_) {
    limit_ = 0;
    async_events.raise(kSrqLimitReached);
  }
  return taken;
}

}  // namespace runtime
