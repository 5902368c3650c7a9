// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/cq.h"

#include "verbs-runtime/device/fabric.h"
#include "verbs-runtime/device/names.h"

namespace runtime {

Cq::Cq(Fabric& fabric, std::shared_ptr<Doorbells> doorbells, const Setup& setup,
       std::unique_ptr<CompletionRing> ring)
    : number(fabric.cqs, this),
      completion_events(setup.channel, setup.cookie),
      async_events(setup.async_file, setup.cookie),
      fabric_(fabric),
      doorbells_(std::move(doorbells)),
      ring_(std::move(ring)),
      timestamps_(setup.flags & IB_UVERBS_CQ_FLAGS_TIMESTAMP_COMPLETION) {}

Cq::~Cq() {
  doorbells_->unannounced.erase(this);
}

void Cq::resize(uint32_t slots, uint64_t buffer) {
  if (slots == ring_->slots()) return;
  if (failure_) refuse(EINVAL, "The CQ has failed: {}", *failure_);
  require(read_progress().has_value(), "The CQ's doorbell record cannot be read");
  require(unconsumed() < std::min(slots, ring_->slots()),
          "The CQ holds {} that {} not been polled, too many to resize it from {} entries to {}",
          Count{unconsumed(), "completion"}, unconsumed() == 1 ? "has" : "have", capacity(),
          slots - 1);
  ring_->move(produced_, buffer, slots);
  ++produced_;
  for (uint64_t* through : {&through_any_, &through_solicited_}) {
    if (*through > consumed_) ++*through;
  }
}

std::optional<CompletionRing::Progress> Cq::read_progress() {
  const auto progress = ring_->progress(produced_);
  if (progress) consumed_ = progress->consumed;
  return progress;
}

void Cq::fail(const Reason& reason) {
  if (failure_) return;
  failure_ = reason;
  Memory& client = ring_->memory();
  fabric_.tell(client, {client.process(),
                        Reason("{} got {}", label(), name_of(FatalEvent::kCqError)), reason});
  async_events.raise(FatalEvent::kCqError, reason);
}

void Cq::check_room() {
  if (!read_progress()) {
    fail(Reason("The CQ's doorbell record cannot be read"));
  } else if (unconsumed() >= ring_->slots()) {
    fail(Reason(
        "The CQ overran: its cqe is {}, and another completion came while {} had not been polled",
        capacity(), unconsumed()));
  }
}

const Reason* Cq::add(Completion entry, bool solicited) {
  if (!failure_ && unconsumed() >= ring_->slots()) check_room();
  if (failure_) return &*failure_;

  if (timestamps_) entry.time = now();
  if (held_.empty()) fabric_.publish_later(*this);
  held_.push_back(entry);
  through_any_ = produced_ + held_.size();
  if (solicited || entry.status != Status::kOk) through_solicited_ = through_any_;
  return nullptr;
}

void Cq::publish() {
  const bool written = ring_->write(produced_, held_);
  produced_ += held_.size();
  held_.clear();
  if (written) {
    announce(true);
  } else {
    fail(Reason("The CQ's buffer cannot be written"));
  }
}

void Cq::announce(bool just_published) {
  if (!completion_events.connected()) return;
  const auto client = read_progress();
  if (!client) return;
  const uint64_t seen = just_published ? client->armed_at : std::max(client->armed_at, consumed_);
  const bool due = (client->armed_for_any && through_any_ > seen) ||
                   (client->armed_for_solicited && through_solicited_ > seen);
  if (due && client->arming != announced_arming_) {
    announced_arming_ = client->arming;
    completion_events.raise();
  }
  if (through_any_ > consumed_) doorbells_->unannounced.insert(this);
}

}  // namespace runtime
