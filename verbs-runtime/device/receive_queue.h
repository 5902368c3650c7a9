// SPDX-License-Identifier: GPL-2.0-or-later
// Posted receives, of one QP or shared.
#pragma once

#include "verbs-runtime/device/cq.h"
#include "verbs-runtime/device/limits.h"

namespace runtime {

struct ReceiveEntry {
  uint16_t index = 0;
  uint32_t count = 0;
  mlx4::DataSegment segments[kMaxSge];
};

class ReceiveQueue {
 public:
  enum class Taken { kEntry, kEmpty, kFault };

  // A linked queue's entries each start with the index of the next.
  ReceiveQueue(QueueMemory place, uint32_t size, uint32_t segments, bool linked);

  uint32_t size() const { return size_; }
  uint32_t segments() const { return segments_; }
  uint32_t stride() const;
  // Of an SRQ, as of the last take().
  uint32_t posted() const { return static_cast<uint16_t>(head_ - taken_); }

  void move_to(uint64_t buffer) { place_.buffer = buffer; }
  void reset() { head_ = taken_ = next_ = 0; }
  Taken take(ReceiveEntry& entry);
  // Undoes the last take().
  void put_back(const ReceiveEntry& entry) {
    --taken_;
    next_ = entry.index;
  }

 private:
  QueueMemory place_;
  uint32_t size_, segments_;
  bool linked_;
  uint16_t head_ = 0, taken_ = 0, next_ = 0;
};

class Srq : public Object {
 public:
  static constexpr uint16_t kType = UVERBS_OBJECT_SRQ;

  struct Setup {
    std::shared_ptr<Pd> pd;
    uint32_t max_wr = 0, max_sge = 0;
    uint64_t cookie = 0;
    std::shared_ptr<EventFile> async_file;
  };

  Srq(Fabric& fabric, const Setup& setup, const QueueMemory& place);

  uint32_t max_wr() const { return queue_.size() - 1; }
  uint32_t max_sge() const { return queue_.segments(); }
  uint32_t limit() const { return limit_; }
  void arm(uint32_t limit);
  ReceiveQueue::Taken take(ReceiveEntry& entry);
  void put_back(const ReceiveEntry& entry) { queue_.put_back(entry); }

  const Number<Srq> number;
  const std::shared_ptr<Pd> pd;
  EventSource async_events;

 private:
  ReceiveQueue queue_;
  uint32_t limit_ = 0;
};

}  // namespace runtime
