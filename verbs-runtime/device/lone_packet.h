// SPDX-License-Identifier: GPL-2.0-or-later
// The way of a datagram or raw frame. Nothing answers it, so it is complete once it has left.
#pragma once

#include "verbs-runtime/device/fabric.h"
#include "verbs-runtime/device/qp.h"

namespace runtime {

// It may outlive its sender.
struct LonePacket {
  // Tells --explain.
  void drop(const Reason& why) const {
    const Qp* qp = fabric.explainer ? fabric.qps.find(sender.qpn) : nullptr;
    if (!qp || qp->process() != sender.process) return;
    if (sender.type == IB_UVERBS_QPT_UD) return qp->tell("A datagram from {} was dropped", why);
    qp->tell("A frame from {} was dropped", why);
  }
  void count_at(Port& to, Fate fate) const {
    if (fate == Fate::kLost) return to.counters.count_damaged(traffic.packets);
    to.counters.count_received(traffic);
  }

  Fabric& fabric;
  Port& from;
  Origin sender;
  Traffic traffic;
  Payload payload;
};

// `Packet` is a LonePacket with arrive(Fate). `show` runs if it gets onto the cable.
template <class Packet, class Show>
Outcome send_off(Qp& sender, Packet packet, Show show) {
  Port& port = packet.from;
  const bool is_lost = sender.loses_next_packet();
  if (!port.is_up()) {
    port.counters.count_discarded(packet.traffic.packets);
    packet.drop(port.why_down());
    return {};
  }
  port.counters.count_sent(packet.traffic);
  if (packet.fabric.is_watched()) show();

  if (is_lost) {
    packet.drop(port.why_lost());
    packet.arrive(Fate::kLost);
  } else if (!port.cable.is_slow()) {
    packet.arrive(Fate::kArrives);
  } else {
    constexpr uint32_t kAnyReader = 0;  // who reads matters only to a READ
    if (!packet.payload.keep(kAnyReader)) return own_memory_has_gone();
    const auto arrive = [packet] {
      if (!packet.from.is_up()) return packet.drop(packet.from.why_down());
      packet.arrive(Fate::kArrives);
      packet.fabric.publish();
    };
    if (!port.cable.carry(packet.fabric.loop, packet.payload.length(), arrive))
      packet.drop(Port::why_overfull());
  }
  return {};
}

}  // namespace runtime
