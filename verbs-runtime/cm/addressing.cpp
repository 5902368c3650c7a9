// SPDX-License-Identifier: GPL-2.0-or-later
// Follows rdma_bind_addr(), rdma_listen() and rdma_resolve_*() in Linux's cma.c.
#include "verbs-runtime/cm/addressing.h"

#include "verbs-runtime/cm/channel.h"
#include "verbs-runtime/cm/names.h"
#include "verbs-runtime/device/topology.h"

namespace runtime::cm {

namespace {

constexpr uint32_t kMaxBacklog = 1024;
constexpr Wording<0> kIpoibOnRoce =
    "The port space is RDMA_PS_IPOIB, which needs an InfiniBand port (--link=ib)";

const Gid& first_gid(const Port& port) {
  return port.gids()[0].gid;
}

// Every loopback address leads to the port, also those that the machine does not list.
Gid gid_of(const Port& port, const Address& address) {
  if (address.is_ib()) return address.is_wildcard() ? first_gid(port) : address.host();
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
    require(!port.is_roce(), ENODEV,
            "The address is AF_IB, which needs an InfiniBand port (--link=ib)");
    require(port.index_of(address.host()) >= 0, ENODEV, "The port has no GID {}", address);
    return;
  }
  if (address.is_link_local()) {
    require(address.scope() != 0, "The address {} is link-local, and its sin6_scope_id is 0",
            address);
    require(port.device.topology.port_with_ip(address.host(), static_cast<int>(address.scope())),
            ENODEV, "The interface with sin6_scope_id {} does not have the address {}",
            address.scope(), address);
  }
  require(address.is_loopback() || port.device.topology.port_with_ip(address.host()), EADDRNOTAVAIL,
          "The address {} is not one of this machine's", address);
  require(can_use_device(id), kIpoibOnRoce);
}

// The destination lets connections to different peers share an ephemeral port.
void bind_towards(Id& id, const Address& address, const Address& destination) {
  require(id.stage == Stage::kIdle, "The id {}, and only a new one can be bound",
          condition_in(id.stage));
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
  require(!port.is_roce(), ENODEV,
          "The destination is AF_IB, which needs an InfiniBand port (--link=ib)");
  require((be16toh(destination.pkey) | kFullMember) == kDefaultPkey, ENODEV,
          "The destination's sib_pkey is {x}, and the port's only P_Key is {x}",
          be16toh(destination.pkey), kDefaultPkey);
  require(std::memcmp(destination.gid, first_gid(port).raw.data(), kSubnetPrefix) == 0, ENODEV,
          "The destination {} is not in the subnet of the port's GID, {}", id.destination,
          first_gid(port));
  id.source.set_host(first_gid(port));
}

// Fills in a wildcard source. Returns the ADDR_ERROR, if there is one.
std::optional<Failure> find_source(Id& id) {
  const Address& destination = id.destination;
  if (!destination.is_ib() && !can_use_device(id))
    return Failure(FailureType::kAddrError, -EINVAL, Reason(kIpoibOnRoce));
  if (destination.is_wildcard() || destination.is_loopback()) {
    if (!id.has_device) id.source.set_host(Gid::loopback(destination.family() == AF_INET));
    return std::nullopt;
  }
  if (destination.is_ib()) {
    if (!id.has_device) choose_ib_source(id);
    return std::nullopt;
  }
  const uint32_t interface = id.source.scope() != 0 ? id.source.scope() : destination.scope();
  const auto [error, source] = id.registry.port.device.topology.resolve(
      id.source.host(), destination.host(), static_cast<int>(interface));
  if (error == 0) {
    id.source.set_host(source);
    return std::nullopt;
  }
  const Reason why = Topology::why_unresolved(error, id.source.host(), destination.host());
  // Without a route the command itself fails. Only the later steps answer with an event.
  if (error != ETIMEDOUT && error != ENODEV) throw Refusal{error, why};
  return Failure(FailureType::kAddrError, -error, why);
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
  if (const std::optional<Failure> failure = find_source(id)) {
    id.report(*failure);
    return;
  }
  attach(id);
  id.destination_gid =
      destination.is_wildcard() ? id.source_gid : gid_of(id.registry.port, destination);
  id.stage = Stage::kAddressResolved;
  id.report(make_event(EventType::kAddrResolved));
}

void resolve_route(Id& id) {
  require(id.stage == Stage::kAddressResolved,
          "The id {}, and a route comes right after rdma_resolve_addr has succeeded",
          condition_in(id.stage));
  id.channel->require_room();
  const Port& port = id.registry.port;
  Path path = Path::between(port, id.source_gid, id.destination_gid);
  if (port.is_roce()) {
    require(!id.source.is_ib(), ENODEV,
            "The id's address is AF_IB, which needs an InfiniBand port (--link=ib)");
    path.traffic_class = id.type_of_service;
    path.set_flow_label(flow_label(id));
    if (id.ack_timeout.value_or(0) != 0) path.set_lifetime(*id.ack_timeout - 1);
  } else if (port.index_of(id.destination_gid) < 0) {
    id.report(
        Failure(FailureType::kRouteError, -EINVAL,
                Reason("No port of the fabric has the destination's GID, {}", id.destination_gid)));
    return;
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
