// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/fabric.h"

#include "verbs-runtime/device/burst.h"
#include "verbs-runtime/device/transports.h"

namespace runtime {

void Fabric::publish() {
  Burst::settle();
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
    const Burst burst;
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

// Gives way to work after `at_least`, and to commands and timers after a millisecond.
void Fabric::search_for_rings(Nanoseconds at_least) {
  for (const Nanoseconds start = now(); doorbells.search();) {
    doorbells.listen();
    const Nanoseconds spent = now() - start;
    if (spent >= kMillisecond || (!turns_.empty() && spent >= at_least)) return;
  }
}

bool Fabric::step(Nanoseconds time) {
  doorbells.listen();
  const Nanoseconds start = now();
  const bool ran = run_turns();
  search_for_rings((now() - start) / 4);
  const bool flushed = !flushing.empty() && time >= next_flush_ && flush_late_receives();
  return ran || flushed || !turns_.empty();
}

void Fabric::catch_up() {
  // Bounded, because another client may never stop posting.
  constexpr int kRounds = 4;
  doorbells.catch_up();
  for (int round = 0; round < kRounds && run_turns(); ++round) continue;
}

void Fabric::show(const wire::Message& message) {
  wire::for_each_frame(message, [&](Bytes frame) {
    if (capture) capture(frame);
    steering.sniff(message.source, message.destination, {own_bytes(frame)});
  });
}

}  // namespace runtime
