// SPDX-License-Identifier: GPL-2.0-or-later
// Follows rdma_join_multicast() in Linux's cma.c.
#include "verbs-runtime/cm/multicast.h"

#include "verbs-runtime/cm/channel.h"
#include "verbs-runtime/cm/names.h"

namespace runtime::cm {

namespace {

Gid roce_mgid(const Port& port, const Address& group) {
  constexpr int kKernelNotSupported = 524;  // ENOTSUPP
  require(!group.host().is_any(), "The group's address is the wildcard, which RoCE does not allow");
  // Linux 6.12 has no IPv6 groups on RoCE v2.
  require(group.family() == AF_INET, kKernelNotSupported,
          "The group {} is not IPv4, and the device has no other groups on RoCE", group);
  Gid mgid = group.host();
  if (port.has_ip_gids()) return mgid;
  // RoCE v1's mapping, since the provider takes no other for a group on such a port.
  mgid.raw[0] = 0xff;
  mgid.raw[1] = 0x0e;
  return mgid;
}

// RFC 4391's mapping, with a signature of its own for the UDP port space.
Gid ib_mgid(Id& id, const Address& group) {
  Gid mgid = group.host();
  const bool assigned_by_sa = mgid.raw[0] == 0xff && mgid.raw[2] == 0xa0 && mgid.raw[3] == 0x1b;
  const bool unnamed = mgid.is_any();
  if (!unnamed && (group.is_ib() || assigned_by_sa)) return mgid;
  uint8_t prefix[] = {0xff, 0x12, 0x60, 0x1b, kDefaultPkey >> 8, kDefaultPkey & 0xff};
  if (unnamed) {
    const uint32_t fresh = id.registry.random();
    mgid = {};
    std::memcpy(&mgid.raw[12], &fresh, sizeof fresh);
    prefix[2] = 0xa0;
  } else if (id.port_space == RDMA_PS_UDP) {
    prefix[3] = 0x01;
  }
  if (!unnamed && group.family() == AF_INET) {
    prefix[2] = 0x40;
    mgid.raw[10] = mgid.raw[11] = 0;
    mgid.raw[12] &= 0x0f;
  }
  std::copy(std::begin(prefix), std::end(prefix), mgid.raw.begin());
  return mgid;
}

// Groups may share a LID: the MGID decides who receives.
uint16_t multicast_lid(const Id& id, const Gid& mgid) {
  return kFirstMulticastLid +
         (mgid.raw[14] << 8 | mgid.raw[15]) % id.port->adapter.limits.multicast_groups;
}

void report(Id& id, uint32_t membership, Event event) {
  event.uid = id.memberships.at(membership).uid;
  event.id = membership;
  if (id.uid != 0) id.channel->post(id, event);
}

void fail(Id& id, uint32_t membership, int error, const Reason& why) {
  if (std::exchange(id.memberships.at(membership).has_failed, true)) return;
  const Failure failure(FailureType::kMulticastError, -error, why);
  id.explain(failure);
  report(id, membership, failure.event);
}

}  // namespace

uint32_t join(Id& id, const Address& group, uint64_t uid) {
  require(id.stage == Stage::kBound || id.stage == Stage::kAddressResolved,
          "The id {}, and can join a group only right after rdma_bind_addr or rdma_resolve_addr",
          condition_in(id.stage));
  require(id.is_datagram(),
          "The id is not for a UD QP: a group needs a port space such as RDMA_PS_UDP");
  const Port& port = *id.port;
  const Gid mgid = port.is_roce() ? roce_mgid(port, group) : ib_mgid(id, group);
  Path path = Path::between(port, id.source_gid, mgid);
  path.destination_lid = htobe16(multicast_lid(id, mgid));
  if (!port.is_roce()) path.flow_label_and_hop_limit = htobe32(1);  // a group needs a GRH

  Event event = make_event(EventType::kMulticastJoin);
  event.param.ud.ah_attr = path.address_vector(port);
  event.param.ud.qp_num = kMulticastQpn;
  event.param.ud.qkey = id.qkey != 0 ? id.qkey : id.use_default_qkey();
  const uint32_t membership = id.registry.memberships.add(&id);
  id.memberships[membership] = {uid};
  // On InfiniBand the subnet administrator has to hear of it.
  if (port.is_roce() || port.is_up()) {
    report(id, membership, event);
  } else {
    fail(id, membership, ETIMEDOUT, port.why_down());
  }
  return membership;
}

void expel(Id& id, const Reason& why) {
  for (const auto& [membership, unused] : id.memberships) fail(id, membership, ENETRESET, why);
}

uint32_t leave(Channel& channel, uint32_t membership) {
  Id* const id = channel.registry().memberships.find(membership);
  require(id != nullptr, ENOENT, "No multicast membership has the handle {}", membership);
  require(id->channel == &channel, "The membership with handle {} belongs to another event channel",
          membership);
  id->require_open();
  channel.registry().memberships.remove(membership);
  channel.forget_join(membership);
  return id->memberships.extract(membership).mapped().events_reported;
}

}  // namespace runtime::cm
