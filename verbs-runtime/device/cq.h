// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <vector>

#include "verbs-runtime/device/doorbells.h"
#include "verbs-runtime/device/event_file.h"
#include "verbs-runtime/device/object.h"
#include "verbs-runtime/device/rings.h"

namespace runtime {

class Cq : public Object {
 public:
  static constexpr uint16_t kType = UVERBS_OBJECT_CQ;

  struct Setup {
    uint32_t entries = 0;
    uint32_t flags = 0;
    uint64_t cookie = 0;
    std::shared_ptr<EventFile> channel, async_file;
  };

  Cq(Fabric& fabric, std::shared_ptr<Doorbells> doorbells, const Setup& setup,
     std::unique_ptr<CompletionRing> ring);
  ~Cq() override;

  const char* kind() const override { return "CQ"; }
  Reason label() const override { return Reason("CQ {x}", number); }

  uint32_t capacity() const { return ring_->slots() - 1; }
  void resize(uint32_t slots, uint64_t buffer);

  // Holds the entry until publish(). Returns why the CQ has failed, or null.
  [[nodiscard]] const Reason* add(Completion entry, bool solicited);
  void publish();
  // Raises the completion event if the CQ is armed for what it holds. An entry that came before the
  // arming counts only until it is polled: a program that arms and then polls would otherwise be
  // woken with nothing to find.
  void announce(bool just_published = false);

  const Number<Cq> number;
  EventSource completion_events, async_events;

 private:
  uint64_t unconsumed() const { return produced_ + held_.size() - consumed_; }
  std::optional<CompletionRing::Progress> read_progress();
  void check_room();
  void fail(const Reason& reason);

  Fabric& fabric_;
  std::shared_ptr<Doorbells> doorbells_;
  std::unique_ptr<CompletionRing> ring_;
  bool timestamps_;
  std::optional<Reason> failure_;
  std::vector<Completion> held_;
  // Running counts of entries. The last two end at the newest entry of their kind.
  uint64_t produced_ = 0, consumed_ = 0, through_any_ = 0, through_solicited_ = 0;
  uint32_t announced_arming_ = 0;
};

}  // namespace runtime
