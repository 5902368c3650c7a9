// SPDX-License-Identifier: GPL-2.0-or-later
// The fabric's devices, and which of their ports an address leads to. All are on one switch.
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

    bool has_one_port() const { return devices * ports == 1; }
  };

  Topology(EventLoop& event_loop, const Shape& asked);
  Topology(const Topology&) = delete;

  const std::vector<Port*>& ports() const { return ports_; }
  Port& first_port() const { return *ports_[0]; }
  // Each is null if there is none.
  Port* port_with_lid(uint16_t lid) const;
  Port* port_with_gid(const Gid& gid) const;
  // The one that a packet from `from` goes to: by GID on RoCE, and by LID on InfiniBand.
  Port* port_at(const Port& from, uint16_t dlid, const Gid& dgid) const;
  // Every loopback address is some port's. Another must be on that interface, or on any for zero.
  Port* port_with_ip(const Gid& ip, int interface = 0) const;

  // Why a packet that `from` sends with this address does not come to `to`, if it does not. `to` is
  // the port of the QP that the packet names, or null if there is no such QP.
  std::optional<Reason> why_unreachable(const Port& from, uint16_t dlid, bool global,
                                        const Gid& dgid, const Port* to) const;
  // Both end a sentence about an address that leads nowhere.
  Reason lids_in_use() const;
  const char* no_such_gid() const;

  // Asks the machine's routes how to reach an IP address. `source` may be the wildcard.
  HostNetwork::Route resolve(const Gid& source, const Gid& destination, int interface = 0);
  // Why resolve() gave this error.
  static Reason why_unresolved(int error, const Gid& source, const Gid& destination);

  void note_change(const Port& port) const {
    if (on_change) on_change(port);
  }

  EventLoop& loop;
  const Shape shape;
  HostNetwork host;
  // Hears that a port's state or addresses have changed, before any client does.
  std::function<void(const Port&)> on_change;
  std::deque<Device> devices;

 private:
  std::vector<Port*> ports_;
};

}  // namespace runtime
