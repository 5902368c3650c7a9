// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/fabric.h"

#include "verbs-runtime/device/transports.h"

namespace runtime {

void Fabric::publish() {
  for (Cq* cq : unpublished_) cq->publish();
  unpublished_.clear();
}

bool Fabric::run_turns() {
  const size_t count = turns_.size();
  for (size_t turn = 0; turn < count; ++turn) {
    Qp* qp = qps.find(turns_.front());
    turns_.pop_front();
    if (!qp) continue;
    qp->awake = false;
    run_requests(*qp);
    publish();
  }
  return count != 0;
}

bool Fabric::flush_late_receives() {
  const Nanoseconds start = now();
  bool flushed = false;
  for (Qp* qp : flushing) flushed |= qp->flush_receives();
  publish();
  next_flush_ = start + (flushed ? 0 : std::min(200 * (now() - start), kSecond));
  return flushed;
}

bool Fabric::step(Nanoseconds time) {
  for (Doorbells* page : doorbells) page->listen(time, false);
  const bool ran = run_turns();
  return (!flushing.empty() && time >= next_flush_ && flush_late_receives()) || ran;
}

void Fabric::catch_up() {
  // Bounded, because another client may never stop posting.
  constexpr int kRounds = 4;
  for (Doorbells* page : doorbells) page->listen(0, true);
  for (int round = 0; round < kRounds && run_turns(); ++round) continue;
}

void Fabric::show(const wire::Message& message) {
  wire::for_each_frame(message, [this](Bytes frame) { show(frame, {own_bytes(frame)}); });
}

void Fabric::show(Bytes frame, const Spans& data) {
  if (capture) capture(frame);
  steering.sniff(data);
}

}  // namespace runtime
