// SPDX-License-Identifier: GPL-2.0-or-later
// Follows cma_get_port() and its helpers in Linux's cma.c.
#include "verbs-runtime/cm/services.h"

#include <cstdio>

#include "verbs-runtime/cm/id.h"

namespace runtime::cm {

namespace {

constexpr uint64_t kPortSpaceMask = ~uint64_t{0xffff};

uint64_t service_id_of(uint16_t space, uint16_t port) {
  return uint64_t{space} << 16 | port;
}

// An AF_IB address names its port space, or leaves it open through its mask.
uint16_t claim_ib_space(Id& id) {
  SockaddrIb& address = id.source.ib;
  const uint64_t mask = be64toh(address.service_id_mask) & kPortSpaceMask;
  for (const uint16_t space : {RDMA_PS_IB, RDMA_PS_TCP, RDMA_PS_UDP}) {
    if (id.port_space != RDMA_PS_IB && id.port_space != space) continue;
    if ((be64toh(address.service_id) ^ service_id_of(space, 0)) & mask) continue;
    address.service_id = htobe64(service_id_of(space, id.source.port()));
    address.service_id_mask |= htobe64(kPortSpaceMask);
    return space;
  }
  refuse(EPROTONOSUPPORT, "sib_sid is {x}, which is not in the id's port space",
         be64toh(address.service_id));
}

bool differ(const Address& one, const Address& other) {
  return !one.is_wildcard() && !other.is_wildcard() && !one.same_host(other);
}

bool can_share_port(const Id& one, const Id& other) {
  const uint16_t port = one.destination.port();
  const uint16_t other_port = other.destination.port();
  return (port != 0 && other_port != 0 && port != other_port) || differ(one.source, other.source) ||
         differ(one.destination, other.destination);
}

}  // namespace

Services::Services(ConnectionManager::ListenObserver observer)
    : observer_(std::move(observer)), rover_(static_cast<uint32_t>(now())) {
  std::sscanf(read_file("/proc/sys/net/ipv4/ip_local_port_range").c_str(), "%u %u",
              &first_ephemeral_, &last_ephemeral_);
}

std::span<Id* const> Services::holders(uint64_t service_id) const {
  const auto found = holders_.find(service_id);
  return found == holders_.end() ? std::span<Id* const>() : found->second;
}

uint16_t Services::ephemeral_port(const Id& id, uint16_t space) {
  const uint32_t count = last_ephemeral_ - first_ephemeral_ + 1;
  for (uint32_t tried = 0; tried < count; ++tried) {
    rover_ = (rover_ + 1) % count;
    const uint16_t port = first_ephemeral_ + rover_;
    const auto others = holders(service_id_of(space, port));
    if (std::all_of(others.begin(), others.end(),
                    [&](const Id* other) { return can_share_port(id, *other); })) {
      return port;
    }
  }
  refuse(EADDRNOTAVAIL, "All the ephemeral ports, from {} to {}, are taken", first_ephemeral_,
         last_ephemeral_);
}

void Services::require_no_conflict(const Id& id, uint64_t service_id, bool reuse) const {
  const auto port = static_cast<uint16_t>(service_id);
  for (const Id* other : holders(service_id)) {
    if (other == &id || (reuse && other->reuse_address)) continue;
    if (id.family_only() && other->family_only() && id.source.family() != other->source.family()) {
      continue;
    }
    require(!id.source.is_wildcard() && !other->source.is_wildcard(), EADDRNOTAVAIL,
            "Port {} is taken: another id has it on {}, which overlaps {}", port, other->source,
            id.source);
    require(!id.source.same_host(other->source), EADDRINUSE,
            "Port {} is taken: another id has it on {}", port, other->source);
  }
}

void Services::bind(Id& id) {
  const uint16_t space = id.source.is_ib() ? claim_ib_space(id) : id.port_space;
  uint16_t port = id.source.port();
  if (port == 0) {
    port = ephemeral_port(id, space);
  } else {
    require(port >= IPPORT_RESERVED || geteuid() == 0, EACCES,
            "Port {} is below {}, which needs uverbs-run to run as root", port,
            static_cast<int>(IPPORT_RESERVED));
    require_no_conflict(id, service_id_of(space, port), id.reuse_address);
  }
  id.source.set_port(port);
  id.bound_service = service_id_of(space, port);
  holders_[id.bound_service].push_back(&id);
}

void Services::listen(Id& id) {
  if (id.reuse_address) require_no_conflict(id, id.bound_service, false);
  id.reuse_address = false;
  id.stage = Stage::kListening;
  if (++listeners_[id.source.port()] == 1 && observer_) observer_(id.source.port(), true);
}

void Services::release(Id& id) {
  if (id.bound_service == 0) return;
  std::vector<Id*>& holders = holders_[id.bound_service];
  std::erase(holders, &id);
  if (holders.empty()) holders_.erase(id.bound_service);
  if (id.stage == Stage::kListening && --listeners_[id.source.port()] == 0 && observer_) {
    observer_(id.source.port(), false);
  }
}

}  // namespace runtime::cm
