// SPDX-License-Identifier: GPL-2.0-or-later
// The fabric's devices, and which of their ports an address leads to.
#pragma once

#include "verbs-runtime/device/device.h"

namespace runtime {

class Topology {
 public:
  struct Shape {
    static constexpr uint32_t kMostDevices = 16, kMostPorts = 4;

    const Adapter* adapter;
    Link link = Link::kRoce;
    uint32_t devices = 1, ports = 1;  // the ports of each device
  };

  Topology(EventLoop& event_loop, const Shape& asked);
  Topology(const Topology&) = delete;

  // Why a packet that `from` sends with this address does not come to `to`, if it does not. `to` is
  // the port of the QP that the packet names, or null if there is no such QP.
  std::optional<Reason> why_unreachable(const Port& from, uint16_t dlid, bool global,
                                        const Gid& dgid, const Port* to) const;

  EventLoop& loop;
  const Shape shape;
  // Hears that a port's state or addresses have changed, before any client does.
  std::function<void(const Port&)> on_change;
  std::deque<Device> devices;
};

}  // namespace runtime
