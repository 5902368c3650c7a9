// SPDX-License-Identifier: GPL-2.0-or-later
// What a port counts of its traffic.
#pragma once

#include <cstdint>

namespace runtime {

// `bytes` are those of whole packets, from the first header to the invariant CRC.
struct Traffic {
  uint64_t packets, bytes;
  bool multicast = false;
};

class Counters {
 public:
  void count_sent(const Traffic& traffic) { add(sent_, traffic); }
  void count_received(const Traffic& traffic) { add(received_, traffic); }
  // Packets that could not leave, because the link was down.
  void count_discarded(uint64_t packets) { discarded_ += packets; }
  // Packets that were lost on their way in.
  void count_damaged(uint64_t packets) { damaged_ += packets; }
  void count_link_downed() { ++link_downed_; }

 private:
  static void add(Traffic& sum, const Traffic& more) {
    sum.packets += more.packets;
    sum.bytes += more.bytes;
  }

  Traffic sent_{}, received_{};
  uint64_t discarded_ = 0, damaged_ = 0, link_downed_ = 0;
};

}  // namespace runtime
