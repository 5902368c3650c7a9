// SPDX-License-Identifier: GPL-2.0-or-later
// What is wrong with a port's cable.
#pragma once

#include "verbs-runtime/base/event_loop.h"

namespace runtime {

// Names a packet by nothing that depends on the time, or on what other QPs send.
struct PacketName {
  uint32_t qpn;      // of the requester
  uint64_t ordinal;  // among the packets of that QP's requests
  uint32_t attempt = 0;
  bool is_answer = false;
};

// Both faults act on the packets that the port sends.
class Cable {
 public:
  void set_delay(Nanoseconds delay) { delay_ = delay; }
  // Each packet is lost with this probability. The same seed loses the same packets.
  void set_loss(double probability, uint64_t seed) {
    loss_ = probability;
    seed_ = seed;
  }

  Nanoseconds delay() const { return delay_; }
  bool is_lossy() const { return loss_ > 0; }
  bool loses(const PacketName& packet) const { return is_lossy() && draw(packet) < loss_; }

 private:
  // From 0 up to 1, which it never reaches.
  double draw(const PacketName& packet) const;

  Nanoseconds delay_ = 0;
  double loss_ = 0;
  uint64_t seed_ = 0;
};

}  // namespace runtime
