// SPDX-License-Identifier: GPL-2.0-or-later
// What is wrong with a port's cable.
#pragma once

#include "verbs-runtime/base/event_loop.h"

namespace runtime {

// Both act on the packets that the port sends.
class Cable {
 public:
  void set_delay(Nanoseconds delay) { delay_ = delay; }
  // Each packet is lost with this probability. The same seed loses the same packets.
  void set_loss(double probability, uint64_t seed) {
    loss_ = probability;
    seed_ = seed;
  }

 private:
  Nanoseconds delay_ = 0;
  double loss_ = 0;
  uint64_t seed_ = 0;
};

}  // namespace runtime
