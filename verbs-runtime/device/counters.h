// SPDX-License-Identifier: GPL-2.0-or-later
// What a port counts of its traffic.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>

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

  // Hears each new value at once.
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
    if (on_change) on_change(counter, value);
  }

  std::array<uint64_t, kCount> values_{};
  uint64_t sent_bytes_ = 0, received_bytes_ = 0;
};

}  // namespace runtime
