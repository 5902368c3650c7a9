// SPDX-License-Identifier: GPL-2.0-or-later
// What is wrong with a port's cable.
#pragma once

#include <deque>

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
  // Also for the packets that are under way.
  void set_delay(Nanoseconds delay);
  // Each packet is lost with this probability. The same seed loses the same packets.
  void set_loss(double probability, uint64_t seed) {
    loss_ = probability;
    seed_ = seed;
  }

  Nanoseconds delay() const { return delay_; }
  bool is_lossy() const { return loss_ > 0; }
  bool loses(const PacketName& packet) const { return is_lossy() && draw(packet) < loss_; }

  // Whether a packet has to go through carry(), so as not to be early or overtake another.
  bool is_slow() const { return delay_ != 0 || !is_empty(); }
  bool is_empty() const { return under_way_.empty(); }
  // Senders that can wait should.
  bool is_crowded() const { return load_ >= kCapacity / 4; }
  // Runs `arrive` after the delay. False, and it never runs, if the cable is full.
  bool carry(EventLoop& loop, uint64_t bytes, std::function<void()> arrive);

 private:
  static constexpr uint64_t kCapacity = 256 << 20;  // bytes of the device's own memory

  struct Load {
    Nanoseconds sent;
    uint64_t bytes;
    std::function<void()> arrive;
  };

  void await_first();
  void deliver();
  // From 0 up to 1, which it never reaches.
  double draw(const PacketName& packet) const;

  Nanoseconds delay_ = 0;
  double loss_ = 0;
  uint64_t seed_ = 0;
  std::deque<Load> under_way_;
  uint64_t load_ = 0;
  std::optional<Timer> timer_;
};

enum class Fate { kArrives, kLost };

// Decides the fate of one QP's requests, or of the answers to them. A packet's attempt is the
// number of times that it has been lost, for how often it is sent in vain depends on the time.
class Losses {
 public:
  struct Run {
    uint32_t packets;
    Fate fate;
  };

  // Of `count` packets from `first` on: all up to a lost one, or else that one.
  Run next_run(const Cable& cable, PacketName first, uint32_t count);
  void forget_before(uint64_t ordinal) {
    times_.erase(times_.begin(), times_.lower_bound(ordinal));
  }
  void clear() { times_.clear(); }

 private:
  std::map<uint64_t, uint32_t> times_;
};

}  // namespace runtime
