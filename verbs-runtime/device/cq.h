// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <vector>

#include "verbs-runtime/device/doorbells.h"
#include "verbs-runtime/device/event_file.h"
#include "verbs-runtime/device/mlx4.h"
#include "verbs-runtime/device/object.h"

namespace runtime {

// Where a client keeps a queue and its doorbell record.
struct QueueMemory {
  std::shared_ptr<Memory> memory;
  uint64_t buffer = 0, record = 0;
};

class Cq : public Object {
 public:
  static constexpr uint16_t kType = UVERBS_OBJECT_CQ;

  struct Setup {
    uint32_t entries = 0;
    uint32_t flags = 0;
    uint64_t cookie = 0;
    std::shared_ptr<EventFile> channel, async_file;
  };

  Cq(Fabric& fabric, std::shared_ptr<Doorbells> doorbells, const Setup& setup, QueueMemory place);
  ~Cq() override;

  static void check_entries(uint32_t entries);
  uint32_t capacity() const { return size_ - 1; }
  void resize(uint32_t entries, uint64_t buffer);

  // Holds the entry until publish(). False if the CQ has overrun or has lost its memory.
  bool add(mlx4::Cqe entry, bool solicited);
  void publish();
  // Raises the completion event if the CQ is armed for what it holds. An entry that came before the
  // arming counts only until it is polled: a program that arms and then polls would otherwise be
  // woken with nothing to find.
  void announce(bool just_published = false);

  const Number<Cq> number;
  EventSource completion_events, async_events;

 private:
  uint8_t owner_bit(uint32_t index) const { return index & size_ ? mlx4::Cqe::kOwner : 0; }
  uint64_t unconsumed() const { return produced_ + held_.size() - consumed_; }
  // The client's counts have 24 bits.
  uint64_t widen(uint32_t count) const;
  bool read_record(mlx4::CqRecord& record);
  void hand_over_empty(uint64_t buffer, uint32_t size, uint32_t first) const;
  void fail();

  Fabric& fabric_;
  std::shared_ptr<Doorbells> doorbells_;
  QueueMemory place_;
  uint32_t size_ = 0;
  bool timestamps_;
  bool failed_ = false;
  std::vector<mlx4::Cqe> held_;
  // Running counts of entries. The last two end at the newest entry of their kind.
  uint64_t produced_ = 0, consumed_ = 0, through_any_ = 0, through_solicited_ = 0;
  uint32_t announced_sequence_ = 0;
};

}  // namespace runtime
