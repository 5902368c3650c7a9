// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/topology.h"

#include <netinet/in.h>

#include <algorithm>

namespace runtime {

namespace {

template <class Test>
Port* find_port(const std::vector<Port*>& ports, Test test) {
  const auto found = std::ranges::find_if(ports, [&](const Port* port) { return test(*port); });
  return found == ports.end() ? nullptr : *found;
}

bool is_loopback(const Gid& ip) {
  return ip.is_ipv4() ? ip.ipv4()[0] == IN_LOOPBACKNET : ip == Gid::loopback(false);
}

}  // namespace

Topology::Topology(EventLoop& event_loop, const Shape& asked)
    : loop(event_loop), shape(asked), host(loop, [this] { first_port().follow_host(); }) {
  for (uint32_t index = 0; index < shape.devices; ++index) {
    for (Port& port : devices.emplace_back(*this, index).ports) ports_.push_back(&port);
  }
}

Port* Topology::port_with_lid(uint16_t lid) const {
  return find_port(ports_, [&](const Port& port) { return lid != 0 && port.lid() == lid; });
}

Port* Topology::port_with_gid(const Gid& gid) const {
  return find_port(ports_, [&](const Port& port) { return port.index_of(gid) >= 0; });
}

Port* Topology::port_at(const Port& from, uint16_t dlid, const Gid& dgid) const {
  return from.is_roce() ? port_with_gid(dgid) : port_with_lid(dlid);
}

Port* Topology::port_with_ip(const Gid& ip, int interface) const {
  if (Port* own = find_port(ports_, [&](const Port& port) { return port.ip() == ip; })) return own;
  return is_loopback(ip) || host.find(ip, interface) ? ports_[0] : nullptr;
}

std::optional<Reason> Topology::why_unreachable(const Port& from, uint16_t dlid, bool global,
                                                const Gid& dgid, const Port* to) const {
  if (!from.is_up()) return from.why_down();
  const Port* reached = to;
  if (!from.is_roce()) {
    if (!to || to->lid() != dlid) reached = port_with_lid(dlid);
    if (!reached) return Reason("ah_attr.dlid is {}, and {}", dlid, lids_in_use());
  }
  if (global && (!reached || reached->index_of(dgid) < 0)) {
    const Port* holder = port_with_gid(dgid);
    if (!holder) return Reason("ah_attr.grh.dgid is {}, and {}", dgid, no_such_gid());
    if (!from.is_roce()) {
      return Reason("ah_attr.dlid is that of {}, and ah_attr.grh.dgid that of {}", reached->name,
                    holder->name);
    }
    reached = holder;
  }
  if (to && reached != to) {
    return Reason("{} is that of {}, and the peer is on {}",
                  from.is_roce() ? "ah_attr.grh.dgid" : "ah_attr.dlid", reached->name, to->name);
  }
  if (reached && !reached->is_up()) return reached->why_down();
  return std::nullopt;
}

Reason Topology::lids_in_use() const {
  if (shape.has_one_port()) return {"the fabric's one port has LID {}", ports_[0]->lid()};
  return {"the fabric's ports have LIDs {} to {}", ports_.front()->lid(), ports_.back()->lid()};
}

const char* Topology::no_such_gid() const {
  return shape.has_one_port() ? "the fabric's one port has no such GID"
                              : "no port of the fabric has that GID";
}

HostNetwork::Route Topology::resolve(const Gid& source, const Gid& destination, int interface) {
  if (!source.is_any() && source.is_ipv4() != destination.is_ipv4()) return {EINVAL, {}};
  // 127.0.0.1 works even where the loopback interface is down, and a bound sender needs no route
  // to a group.
  if (destination == Gid::loopback(true) || (destination.is_multicast() && !source.is_any()))
    return {0, source.is_any() ? destination : source};
  const PortAddress* own = host.find(destination);
  if (own && interface == 0 && destination.is_link_local()) interface = own->interface;
  HostNetwork::Route route = host.route(source, destination, interface);
  if (route.error != 0) return route;
  if (!port_with_ip(route.source)) route.error = ENODEV;
  // The route leads off the fabric, where no neighbour ever answers.
  if (!own && !destination.is_multicast()) route.error = ETIMEDOUT;
  return route;
}

Reason Topology::why_unresolved(int error, const Gid& source, const Gid& destination) {
  const std::string from = ip_text(source), to = ip_text(destination);
  if (!source.is_any() && source.is_ipv4() != destination.is_ipv4())
    return {"The source {} and the destination {} are of different IP versions", from, to};
  if (error == ETIMEDOUT)
    return {"The destination {} is not an address of this machine, and the fabric reaches no other",
            to};
  if (error == ENODEV) return {"The route to {} has no source address that the port has", to};
  if (source.is_any()) return {"The machine has no route to {}", to};
  return {"The machine has no route from {} to {}", from, to};
}

}  // namespace runtime
