// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/mlx4/doorbell_page.h"

#include <atomic>

#include "verbs-runtime/mlx4/formats.h"

namespace runtime::mlx4 {

uint32_t DoorbellPage::take(size_t offset) {
  const std::atomic_ref word(static_cast<uint32_t*>(page().start())[offset / sizeof(uint32_t)]);
  return word.load(std::memory_order_relaxed) == 0 ? 0 : be32toh(word.exchange(0));
}

Doorbells::Rung DoorbellPage::take_rings() {
  Rung rung;
  if (const uint32_t ring = take(kCqDoorbell)) {
    rung.cqn = ring & kLow24;
    rung.arming = arming_of(ring);
  }
  if (const uint32_t ring = take(kSendDoorbell)) rung.qpn = ring >> 8;
  return rung;
}

}  // namespace runtime::mlx4
