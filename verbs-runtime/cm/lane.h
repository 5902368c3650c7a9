// SPDX-License-Identifier: GPL-2.0-or-later
// One direction of a connection's messages, which the cable may delay or lose.
#pragma once

#include <list>
#include <set>

#include "verbs-runtime/device/port.h"

namespace runtime::cm {

class Lane;

// What all lanes share.
struct Lanes {
  // Messages arrive even if their sender has been destroyed since.
  std::set<std::shared_ptr<Lane>> busy;
  uint64_t messages_sent = 0;
};

class Lane : public std::enable_shared_from_this<Lane> {
 public:
  static constexpr uint32_t kTransmissions = 16;

  struct Message {
    std::function<void()> arrive;
    // No transmission has got through. The reason is the last one's.
    std::function<void(const Reason&)> lose;
    uint32_t transmissions = kTransmissions;
  };

  // `gid` is the one that the messages are addressed to, if they have a GRH.
  Lane(Lanes& lanes, Port& from, Port& to, const std::optional<Gid>& gid);

  // They arrive in order, and within this call if nothing holds them up.
  void send(Message message);

 private:
  struct Transit {
    Message message;
    uint64_t ordinal;
    Nanoseconds due;
    uint32_t attempt = 0;
  };

  std::optional<Reason> why_lost(const Transit& transit) const;
  void deliver_due();

  Lanes& lanes_;
  Port &from_, &to_;
  std::optional<Gid> gid_;
  std::list<Transit> transits_;
  Timer timer_;
};

}  // namespace runtime::cm
