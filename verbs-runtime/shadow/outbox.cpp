// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/shadow/outbox.h"

#include <algorithm>
#include <atomic>

namespace runtime {

Outbox::Outbox()
    : memory_(dma_exchange::kAttribute, sizeof(Mailbox)),
      mailbox_(*static_cast<Mailbox*>(memory_.start())) {}

uint64_t Outbox::applied() const {
  const uint64_t claimed = std::atomic_ref(mailbox_.applied).load(std::memory_order_acquire);
  return posted_ - std::min(posted_ - claimed, Mailbox::kSlots);
}

void Outbox::publish(const Record& record) {
  slot(posted_) = record;
  std::atomic_ref(mailbox_.posted).store(++posted_, std::memory_order_release);
}

void Outbox::post(const Record& record) {
  if (backlog_.empty() && has_room()) {
    publish(record);
  } else {
    if (backlog_.empty()) publish({.kind = Record::kMore});
    backlog_.add(record);
  }
  // The data must not overtake the count.
  std::atomic_thread_fence(std::memory_order_release);
}

void Outbox::refill() {
  // Counted, because a client could claim to keep up for as long as the backlog lasts.
  for (uint64_t room = Mailbox::kSlots - 1; room != 0 && !backlog_.empty(); --room)
    publish(backlog_.take());
  if (!backlog_.empty()) publish({.kind = Record::kMore});
}

}  // namespace runtime
