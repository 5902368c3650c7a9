// SPDX-License-Identifier: GPL-2.0-or-later
// The device's end of one process's mailbox. The process can write all of it, so nothing that is
// read from there may matter to anyone else.
#pragma once

#include "verbs-runtime/base/shared_memory.h"
#include "verbs-runtime/shadow/backlog.h"

namespace runtime {

class Outbox {
 public:
  Outbox();

  Fd open_for_client() const { return memory_.open_for_client(); }

  void post(const Record& record);
  // Answers a kMore.
  void refill();

  // The count of records that the process's shadow is sure to show.
  uint64_t applied() const;

  // Oldest first, those after that count. Some may lie outside the range, or be garbage.
  template <class Visit>
  void for_each_write_after(uint64_t count, uint64_t address, uint64_t end, Visit visit) const {
    for (; count != posted_; ++count) {
      const Record record = slot(count);
      if (record.writes()) visit(record);
    }
    backlog_.for_each_write_in(address, end, visit);
  }

 private:
  using Mailbox = dma_exchange::Mailbox;

  Record& slot(uint64_t count) const { return mailbox_.ring[count % Mailbox::kSlots]; }
  // The last slot is kept for a kMore.
  bool has_room() const { return posted_ - applied() < Mailbox::kSlots - 1; }
  void publish(const Record& record);

  SharedMemory memory_;
  Mailbox& mailbox_;
  uint64_t posted_ = 0;
  // Not empty exactly while the ring ends in a kMore.
  Backlog backlog_;
};

}  // namespace runtime
