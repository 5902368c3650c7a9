// SPDX-License-Identifier: GPL-2.0-or-later
// Follows rdma_bind_addr(), rdma_listen() and rdma_resolve_*() in Linux's cma.c.
#include "verbs-runtime/cm/addressing.h"

#include "verbs-runtime/cm/channel.h"

namespace runtime::cm {

namespace {

constexpr uint32_t kMaxBacklog = 1024;

const Gid& first_gid(const Port& port) {
  return port.gids()[0].gid;
}

// Every loopback address leads to the port, also those that the machine does not list.
Gid gid_of(const Port& port, const Address& address) {
  if (address.is_ib()) return address.is_wildcard() ? first_gid(port) : address.host();
  if (address.is_loopback() && !port.has_ip(address.host())) return first_gid(port);
  return port.gid_of_ip(address.host());
}

bool can_use_device(const Id& id) {
  return id.port_space != RDMA_PS_IPOIB || !id.registry.port.is_roce();
}

void attach(Id& id) {
  id.has_device = true;
  id.source_gid = gid_of(id.registry.port, id.source);
}

void require_own(const Id& id, const Address& address) {
  const Port& port = id.registry.port;
  if (address.is_ib()) {
    require(!port.is_roce() && port.index_of(address.host()) >= 0, ENODEV);
    return;
  }
  if (address.is_link_local()) {
    require(address.scope() != 0);
    require(port.has_ip(address.host(), static_cast<int>(address.scope())), ENODEV);
  }
  require(address.is_loopback() || port.has_ip(address.host()), EADDRNOTAVAIL);
  require(can_use_device(id));
}

// The destination lets connections to different peers share an ephemeral port.
void bind_towards(Id& id, const Address& address, const Address& destination) {
  require(id.stage == Stage::kIdle);
  if (!address.is_wildcard()) require_own(id, address);
  id.source = address;
  id.destination = destination;
  id.destination.ib.family = address.family();
  id.afonly_by_default =
      address.family() == AF_INET ||
      (address.family() == AF_INET6 && read_file("/proc/sys/net/ipv6/bindv6only") == "1\n");
  id.registry.services.bind(id);
  if (!address.is_wildcard()) attach(id);
  id.stage = Stage::kBound;
}

Address wildcard_towards(const Address& destination) {
  Address address = Address::wildcard(destination.family());
  if (destination.family() == AF_INET6) address.ipv6.sin6_scope_id = destination.ipv6.sin6_scope_id;
  if (destination.is_ib()) address.ib.pkey = destination.ib.pkey;
  return address;
}

void choose_ib_source(Id& id) {
  constexpr size_t kSubnetPrefix = 8;
  constexpr uint16_t kFullMember = 0x8000;
  const Port& port = id.registry.port;
  const SockaddrIb& destination = id.destination.ib;
  require(!port.is_roce() && (be16toh(destination.pkey) | kFullMember) == kDefaultPkey, ENODEV);
  require(std::memcmp(destination.gid, first_gid(port).raw.data(), kSubnetPrefix) == 0, ENODEV);
  id.source.set_host(first_gid(port));
}

// Fills in a wildcard source. Returns the errno for an ADDR_ERROR, or zero.
int find_source(Id& id) {
  const Address& destination = id.destination;
  if (!destination.is_ib() && !can_use_device(id)) return EINVAL;
  if (destination.is_wildcard() || destination.is_loopback()) {
    if (!id.has_device) id.source.set_host(Gid::loopback(destination.family() == AF_INET));
    return 0;
  }
  if (destination.is_ib()) {
    if (!id.has_device) choose_ib_source(id);
    return 0;
  }
  const uint32_t interface = id.source.scope() != 0 ? id.source.scope() : destination.scope();
  const auto [error, source] =
      id.registry.port.resolve(id.source.host(), destination.host(), static_cast<int>(interface));
  // Without a route the command itself fails. Only the later steps answer with an event.
  require(error == 0 || error == ETIMEDOUT || error == ENODEV, error);
  if (error == 0) id.source.set_host(source);
  return error;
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
  if (id.stage != Stage::kBound) bind(id, Address::wildcard(AF_INET));
  id.registry.services.listen(id);
  id.connection.listen();
}

void resolve_address(Id& id, const Address& source, const Address& destination) {
  id.channel->require_room();
  if (id.stage == Stage::kBound) {
    id.destination = destination;
  } else {
    bind_towards(id, source.size() != 0 ? source : wildcard_towards(destination), destination);
  }
  require(id.source.family() == destination.family());
  if (const int error = find_source(id)) {
    id.report(make_event(EventType::kAddrError, -error));
    return;
  }
  attach(id);
  id.destination_gid =
      destination.is_wildcard() ? id.source_gid : gid_of(id.registry.port, destination);
  id.stage = Stage::kAddressResolved;
  id.report(make_event(EventType::kAddrResolved));
}

void resolve_route(Id& id) {
  require(id.stage == Stage::kAddressResolved);
  id.channel->require_room();
  const Port& port = id.registry.port;
  Path path = Path::between(port, id.source_gid, id.destination_gid);
  if (port.is_roce()) {
    require(!id.source.is_ib(), ENODEV);
    path.traffic_class = id.type_of_service;
    path.set_flow_label(flow_label(id));
    if (id.ack_timeout.value_or(0) != 0) path.set_lifetime(*id.ack_timeout - 1);
  } else if (port.index_of(id.destination_gid) < 0) {
    id.report(make_event(EventType::kRouteError, -EINVAL));
    return;
  } else {
    path.service_id = htobe64(id.destination.service_id(id.port_space));
  }
  set_path(id, path);
}

void set_path(Id& id, const Path& path) {
  require(id.stage == Stage::kAddressResolved);
  id.path = path;
  id.stage = Stage::kRouteResolved;
  id.report(make_event(EventType::kRouteResolved));
}

}  // namespace runtime::cm
