// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/srq.h"

#include "verbs-runtime/device/fabric.h"

namespace runtime {

Srq::Srq(Fabric& fabric, const Setup& setup, std::unique_ptr<ReceiveRing> ring)
    : number(fabric.srqs, this),
      pd(setup.pd),
      async_events(setup.async_file, setup.cookie),
      ring_(std::move(ring)) {}

void Srq::arm(uint32_t limit) {
  require(limit <= max_wr(), "srq_limit is {}, and the SRQ's max_wr is {}", limit, max_wr());
  limit_ = limit;
}

ReceiveRing::Taken Srq::take(ReceiveRequest& request) {
  const ReceiveRing::Taken taken = ring_->take(request);
  if (taken == ReceiveRing::Taken::kEntry && ring_->holds_fewer_than(limit_)) {
    limit_ = 0;
    async_events.raise(kSrqLimitReached);
  }
  return taken;
}

}  // namespace runtime
