// SPDX-License-Identifier: GPL-2.0-or-later
// What a port counts of its traffic.
#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdint>
#include <functional>

#include "verbs-runtime/device/burst.h"

namespace runtime {

// `bytes` are those of whole packets, from the first header to the invariant CRC.
struct Traffic {
  uint64_t packets, bytes;
  bool multicast = false;
};

class Counters {
 public:
  enum Counter {
    kSentWords,
    kSentPackets,
    kSentUnicast,
    kSentMulticast,
    kReceivedWords,
    kReceivedPackets,
    kReceivedUnicast,
    kReceivedMulticast,
    kDiscarded,
    kDamaged,
    kLinkDowned,
    kCount
  };

  void count_sent(const Traffic& traffic) {
    set(kSentWords, (sent_bytes_ += traffic.bytes) / kWord);
    add(kSentPackets, traffic.packets);
    add(traffic.multicast ? kSentMulticast : kSentUnicast, traffic.packets);
  }
  void count_received(const Traffic& traffic) {
    set(kReceivedWords, (received_bytes_ += traffic.bytes) / kWord);
    add(kReceivedPackets, traffic.packets);
    add(traffic.multicast ? kReceivedMulticast : kReceivedUnicast, traffic.packets);
  }
  // Packets that could not leave, because the link was down.
  void count_discarded(uint64_t packets) { add(kDiscarded, packets, UINT16_MAX); }
  // Packets that were lost on their way in.
  void count_damaged(uint64_t packets) { add(kDamaged, packets, UINT16_MAX); }
  void count_link_downed() { add(kLinkDowned, 1, UINT8_MAX); }

  // Hears of new values before any completion or event, and so once for a burst of requests.
  std::function<void(Counter, uint64_t)> on_change;

 private:
  static constexpr uint64_t kWord = 4;

  // A narrow counter stops at its largest value.
  void add(Counter counter, uint64_t more, uint64_t largest = UINT64_MAX) {
    set(counter, std::min(values_[counter] + more, largest));
  }
  void set(Counter counter, uint64_t value) {
    if (values_[counter] == value) return;
    values_[counter] = value;
    const bool is_first = untold_.none();
    untold_.set(counter);
    if (is_first) Burst::put_off([this] { tell_changes(); });
  }
  void tell_changes() {
    for (size_t counter = 0; counter < kCount; ++counter) {
      if (untold_[counter] && on_change) on_change(static_cast<Counter>(counter), values_[counter]);
    }
    untold_.reset();
  }

  std::array<uint64_t, kCount> values_{};
  std::bitset<kCount> untold_;
  uint64_t sent_bytes_ = 0, received_bytes_ = 0;
};

}  // namespace runtime
