// SPDX-License-Identifier: GPL-2.0-or-later
// Follows rdma_bind_addr(), rdma_listen() and rdma_resolve_*() in Linux's cma.c.
#include "verbs-runtime/cm/addressing.h"

#include "verbs-runtime/cm/channel.h"
#include "verbs-runtime/cm/names.h"

namespace runtime::cm {

namespace {

constexpr uint32_t kMaxBacklog = 1024;
constexpr Wording<0> kIpoibOnRoce =
    "The port space is RDMA_PS_IPOIB, which needs an InfiniBand port (--link=ib)";

const Gid& first_gid(const Port& port) {
  return port.gids()[0].gid;
}

Gid gid_of(const Port& port, const Address& address) {
  if (address.is_ib()) return address.is_wildcard() ? first_gid(port) : address.host();
  return port.gid_of_ip(address.host());
}

bool can_use_device(const Id& id) {
  return id.port_space != RDMA_PS_IPOIB || id.registry.topology.shape.link != Link::kRoce;
}

// For an address that names no port, as cma_bind_loopback() chooses.
Port& first_active_port(const Topology& topology) {
  const auto active = std::ranges::find_if(topology.ports(), &Port::is_up);
  return active == topology.ports().end() ? topology.first_port() : **active;
}

// Null for a group, and for an address off the fabric.
Port* port_of(const Topology& topology, const Address& address) {
  if (address.is_wildcard()) return &first_active_port(topology);
  return address.is_ib() ? topology.port_with_gid(address.host())
                         : topology.port_with_ip(address.host());
}

void attach(Id& id, Port& port) {
  id.port = &port;
  id.source_gid = gid_of(port, id.source);
}

Port& require_own(const Id& id, const Address& address) {
  const Topology& topology = id.registry.topology;
  Port* const port = port_of(topology, address);
  if (address.is_ib()) {
    require(topology.shape.link != Link::kRoce, ENODEV,
            "The address is AF_IB, which needs an InfiniBand port (--link=ib)");
    require(port != nullptr, ENODEV, "No port has the GID {}", address);
  } else if (address.is_link_local()) {
    require(address.scope() != 0, "The address {} is link-local, and its sin6_scope_id is 0",
            address);
    require(topology.port_with_ip(address.host(), static_cast<int>(address.scope())), ENODEV,
            "The interface with sin6_scope_id {} does not have the address {}", address.scope(),
            address);
  }
  require(port != nullptr, EADDRNOTAVAIL, "The address {} is not one of this machine's", address);
  require(can_use_device(id), kIpoibOnRoce);
  if (port->device.has_failed()) throw Refusal{ENODEV, port->device.why_failed()};
  return *port;
}

// The destination lets connections to different peers share an ephemeral port.
void bind_towards(Id& id, const Address& address, const Address& destination) {
  require(id.stage == Stage::kIdle, "The id {}, and only a new one can be bound",
          condition_in(id.stage));
  Port* const port = address.is_wildcard() ? nullptr : &require_own(id, address);
  id.source = address;
  id.destination = destination;
  id.destination.ib.family = address.family();
  id.afonly_by_default =
      address.family() == AF_INET ||
      (address.family() == AF_INET6 && read_file("/proc/sys/net/ipv6/bindv6only") == "1\n");
  id.registry.services.bind(id);
  if (port) attach(id, *port);
  id.stage = Stage::kBound;
}

Address wildcard_towards(const Address& destination) {
  Address address = Address::wildcard(destination.family());
  if (destination.family() == AF_INET6) address.ipv6.sin6_scope_id = destination.ipv6.sin6_scope_id;
  if (destination.is_ib()) address.ib.pkey = destination.ib.pkey;
  return address;
}

// As cma_resolve_ib_dev() chooses.
Gid ib_source_for(const Id& id) {
  constexpr size_t kSubnetPrefix = 8;
  constexpr uint16_t kFullMember = 0x8000;
  const Topology& topology = id.registry.topology;
  const SockaddrIb& destination = id.destination.ib;
  require(topology.shape.link != Link::kRoce, ENODEV,
          "The destination is AF_IB, which needs an InfiniBand port (--link=ib)");
  require((be16toh(destination.pkey) | kFullMember) == kDefaultPkey, ENODEV,
          "The destination's sib_pkey is {x}, and the port's only P_Key is {x}",
          be16toh(destination.pkey), kDefaultPkey);
  for (const Port* port : topology.ports()) {
    const Gid& gid = first_gid(*port);
    const bool is_neighbour = std::memcmp(destination.gid, gid.raw.data(), kSubnetPrefix) == 0;
    if (gid == id.destination.host() || (is_neighbour && port->is_up())) return gid;
  }
  const Port& port = first_active_port(topology);
  if (!port.is_up()) throw Refusal{ENODEV, port.why_down()};
  refuse(ENODEV, "The destination {} is not in the subnet of the port's GID, {}", id.destination,
         first_gid(port));
}

// Like Linux, it reaches an address of its own from the port that has that address.
Gid loopback_source_for(const Id& id) {
  if (id.destination.family() != AF_INET) return Gid::loopback(false);
  return port_of(id.registry.topology, id.destination)->ip();
}

// Fills in `source` if it is the wildcard. Returns the ADDR_ERROR, if there is one.
std::optional<Failure> find_source(const Id& id, Address& source) {
  const Address& destination = id.destination;
  if (!destination.is_ib() && !can_use_device(id))
    return Failure(FailureType::kAddrError, -EINVAL, Reason(kIpoibOnRoce));
  if (destination.is_wildcard() || destination.is_loopback()) {
    if (!id.port) source.set_host(loopback_source_for(id));
    return std::nullopt;
  }
  if (destination.is_ib()) {
    if (!id.port) source.set_host(ib_source_for(id));
    return std::nullopt;
  }
  const uint32_t interface = source.scope() != 0 ? source.scope() : destination.scope();
  const HostNetwork::Route route =
      id.registry.topology.resolve(source.host(), destination.host(), static_cast<int>(interface));
  const int error = route.error;
  if (error == 0) {
    source.set_host(route.source);
    return std::nullopt;
  }
  const Reason why = Topology::why_unresolved(error, id.source.host(), destination.host());
  // Without a route the command itself fails. Only the later steps answer with an event.
  if (error != ETIMEDOUT && error != ENODEV) throw Refusal{error, why};
  return Failure(FailureType::kAddrError, -error, why);
}

// Only a unicast IP address has to answer for itself. `to` is null for a group.
std::optional<Failure> ask_neighbour(const Id& id, const Port& from, const Port* to) {
  if (from.device.has_failed()) return Failure(FailureType::kAddrError, -ENODEV, from.why_down());
  if (!to || id.destination.is_ib()) return std::nullopt;
  for (const Port* port : {&from, to}) {
    if (!port->is_up()) return Failure(FailureType::kAddrError, -ETIMEDOUT, port->why_down());
  }
  return std::nullopt;
}

// The subnet administrator knows only the ports that are up, and hears only from those.
std::optional<Failure> ask_administrator(const Id& id) {
  constexpr FailureType kFailed = FailureType::kRouteError;
  if (!id.port->is_up()) return Failure(kFailed, -ETIMEDOUT, id.port->why_down());
  const Port* const to = id.registry.topology.port_with_gid(id.destination_gid);
  if (!to) {
    return Failure(
        kFailed, -EINVAL,
        Reason("No port of the fabric has the destination's GID, {}", id.destination_gid));
  }
  if (!to->is_up()) return Failure(kFailed, -EINVAL, to->why_down());
  return std::nullopt;
}

uint32_t flow_label(const Id& id) {
  const uint32_t given =
      id.source.family() == AF_INET6 ? be32toh(id.source.ipv6.sin6_flowinfo) & 0xfffff : 0;
  return given != 0 ? given : id.source.port() * 31U + id.destination.port();
}

}  // namespace

void bind(Id& id, const Address& address) {
  bind_towards(id, address, {});
}

void listen(Id& id, uint32_t backlog) {
  id.backlog = backlog == 0 || backlog > kMaxBacklog ? kMaxBacklog : backlog;
  require(id.stage <= Stage::kBound, "The id {}, and only a new or a bound one can listen",
          condition_in(id.stage));
  if (id.stage != Stage::kBound) bind(id, Address::wildcard(AF_INET));
  id.registry.services.listen(id);
  id.connection.listen();
}

void resolve_address(Id& id, const Address& source, const Address& destination) {
  id.channel->require_room();
  require(id.stage <= Stage::kBound,
          "The id {}, and only a new or a bound one can resolve an address",
          condition_in(id.stage));
  if (id.stage == Stage::kBound) {
    id.destination = destination;
  } else {
    bind_towards(id, source.size() != 0 ? source : wildcard_towards(destination), destination);
  }
  require(id.source.family() == destination.family(),
          "The source has address family {}, and the destination has {}", id.source.family(),
          destination.family());
  Address found = id.source;
  if (const std::optional<Failure> failure = find_source(id, found)) return id.report(*failure);
  const Topology& topology = id.registry.topology;
  Port& from = id.port ? *id.port : *port_of(topology, found);
  const Port* const to = destination.is_wildcard() ? &from : port_of(topology, destination);
  if (const std::optional<Failure> failure = ask_neighbour(id, from, to))
    return id.report(*failure);
  id.source = found;
  attach(id, from);
  id.destination_gid =
      destination.is_wildcard() ? id.source_gid : gid_of(to ? *to : from, destination);
  id.stage = Stage::kAddressResolved;
  id.report(make_event(EventType::kAddrResolved));
}

void resolve_route(Id& id) {
  require(id.stage == Stage::kAddressResolved,
          "The id {}, and a route comes right after rdma_resolve_addr has succeeded",
          condition_in(id.stage));
  id.channel->require_room();
  const Port& port = *id.port;
  Path path = Path::between(port, id.source_gid, id.destination_gid);
  if (port.is_roce()) {
    require(!id.source.is_ib(), ENODEV,
            "The id's address is AF_IB, which needs an InfiniBand port (--link=ib)");
    path.traffic_class = id.type_of_service;
    path.set_flow_label(flow_label(id));
    if (id.ack_timeout.value_or(0) != 0) path.set_lifetime(*id.ack_timeout - 1);
  } else if (const std::optional<Failure> failure = ask_administrator(id)) {
    return id.report(*failure);
  } else {
    path.service_id = htobe64(id.destination.service_id(id.port_space));
  }
  set_path(id, path);
}

void set_path(Id& id, const Path& path) {
  require(id.stage == Stage::kAddressResolved,
          "The id {}, and a path comes right after rdma_resolve_addr has succeeded",
          condition_in(id.stage));
  id.path = path;
  id.stage = Stage::kRouteResolved;
  id.report(make_event(EventType::kRouteResolved));
}

}  // namespace runtime::cm
