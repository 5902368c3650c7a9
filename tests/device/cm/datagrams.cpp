// SPDX-License-Identifier: GPL-2.0-or-later
// SIDR and multicast.
#include "tests/device/cm/client.h"

namespace cm_test {

namespace {

constexpr int kSidrUnsupported = 1, kSidrReject = 2;

struct Lookup {
  Channel server, client;
  Id listener = server.listener(RDMA_PS_UDP, 1);
  Id active = client.routed_to(listener, RDMA_PS_UDP);
};

Id bound(const Channel& channel, uint16_t port_space = RDMA_PS_UDP) {
  const Id id = channel.create(port_space);
  CHECK_EQ(id.bind(own()), 0);
  return id;
}

rdma_ucm_ud_param joined(const Channel& channel, const Id& id, const std::string& group) {
  uint32_t membership = 0;
  CHECK_EQ(id.join(ip(group), membership), 0);
  const Event event = channel.expect(kMulticastJoin);
  CHECK(event.id == membership && event.uid == id.uid() && event.param.ud.qp_num == 0xffffff);
  return event.param.ud;
}

int leave(const Channel& channel, uint32_t membership, uint32_t& events) {
  return support::send_rdma_cm(channel.fd, RDMA_USER_CM_CMD_LEAVE_MCAST,
                               rdma_ucm_destroy_id{address_of(events), membership}, sizeof events);
}

}  // namespace

CASE(sidr_yields_the_qp_and_its_qkey) {
  const Lookup lookup;
  const auto attributes = lookup.active.qp_attributes(1);
  CHECK(attributes.qkey == kUdpQkey && attributes.qp_attr_mask == 0x71);
  CHECK_EQ(lookup.active.connect(offer(std::string(181, 'x'))), EINVAL);
  CHECK_EQ(lookup.active.connect(offer("who")), 0);
  const Event request = lookup.server.expect(kConnectRequest);
  CHECK(text_in(request.param.ud) == "who" && request.param.ud.private_data_len == 180);

  const Id passive{lookup.server.fd, request.id};
  const auto answer = offer("me");
  CHECK_EQ(passive.accept(answer), 0);
  const rdma_ucm_ud_param found = lookup.client.expect(kEstablished).param.ud;
  CHECK(found.qp_num == answer.qp_num && found.qkey == kUdpQkey && found.ah_attr.port_num == 1);
  CHECK(text_in(found) == "me" && found.private_data_len == 136);
  CHECK_EQ(passive.accept(), EINVAL);
  CHECK(!lookup.server.readable());
}

CASE(sidr_can_be_rejected) {
  const Lookup lookup;
  CHECK_EQ(lookup.active.connect(), 0);
  const Id passive = lookup.server.next_request();
  CHECK_EQ(passive.reject(std::string(137, 'x')), EINVAL);
  CHECK_EQ(passive.reject("no"), 0);
  CHECK_EQ(text_in(lookup.client.expect(kUnreachable, kSidrReject).param.ud), "no");
}

CASE(sidr_without_a_listener_is_unsupported) {
  const Lookup lookup;
  lookup.listener.destroy();
  CHECK_EQ(lookup.active.connect(), 0);
  lookup.client.expect(kUnreachable, kSidrUnsupported);
}

CASE(sidr_is_rejected_by_a_full_backlog_and_by_destroy) {
  const Lookup lookup;
  const Id second = lookup.client.routed_to(lookup.listener, RDMA_PS_UDP);
  CHECK_EQ(lookup.active.connect(), 0);
  CHECK(lookup.server.readable(10000));
  CHECK_EQ(second.connect(), 0);
  CHECK_EQ(lookup.client.expect(kUnreachable, kSidrReject).id, second.number);
  lookup.server.next_request().destroy();
  CHECK_EQ(lookup.client.expect(kUnreachable, kSidrReject).id, lookup.active.number);
}

CASE(leave_counts_read_events_and_drops_the_rest) {
  const Channel channel;
  const Id id = bound(channel);
  uint32_t read = 0;
  uint32_t unread = 0;
  uint32_t events = 9;
  CHECK_EQ(id.join(ip("239.1.2.3"), read), 0);
  channel.expect(kMulticastJoin);
  const rdma_ucm_join_ip_mcast ip_form{address_of(unread), 1, ip("239.1.2.4").ipv6, id.number};
  CHECK_EQ(id.send(RDMA_USER_CM_CMD_JOIN_IP_MCAST, ip_form, sizeof unread), 0);
  CHECK(channel.readable(10000));
  CHECK_EQ(leave(Channel(), read, events), EINVAL);
  CHECK(leave(channel, unread, events) == 0 && events == 0 && !channel.readable());
  CHECK(leave(channel, read, events) == 0 && events == 1);
  CHECK_EQ(leave(channel, read, events), ENOENT);
  CHECK_EQ(id.destroy(), 1);
}

CASE(a_failed_join_leaves_nothing) {
  const Channel channel;
  const Id id = bound(channel);
  uint32_t membership = 0;
  CHECK_EQ(bound(channel, RDMA_PS_TCP).join(ip("239.1.2.3"), membership), EINVAL);
  const rdma_ucm_join_ip_mcast command{kUnmapped, 1, ip("239.1.2.3").ipv6, id.number};
  CHECK_EQ(id.send(RDMA_USER_CM_CMD_JOIN_IP_MCAST, command, 4), EFAULT);
  CHECK(!channel.readable());
}

CASE(destroy_leaves_the_groups) {
  const Channel channel;
  const Id id = bound(channel);
  uint32_t membership = 0;
  CHECK_EQ(id.join(ip("239.1.2.3"), membership), 0);
  id.destroy();
  uint32_t events = 0;
  CHECK_EQ(leave(channel, membership, events), ENOENT);
  CHECK(!channel.readable());
}

CASE(roce_groups_are_ipv4) {
  const Channel channel;
  const Id id = bound(channel);
  const rdma_ucm_ud_param group = joined(channel, id, "239.1.2.3");
  CHECK_EQ(gid_text(group.ah_attr.grh.dgid), "::ffff:239.1.2.3");
  CHECK(group.qkey == kUdpQkey && group.ah_attr.is_global && group.ah_attr.grh.hop_limit == 64);
  uint32_t membership = 0;
  CHECK_EQ(id.join(ip("0.0.0.0"), membership), EINVAL);
  CHECK_EQ(id.join(ip("ff0e::1"), membership), 524);
}

CASE(ib_groups_map_as_ipoib_does) {
  const Channel channel;
  const auto mgid = [&](uint16_t port_space, const std::string& group) {
    const ib_uverbs_ah_attr vector = joined(channel, bound(channel, port_space), group).ah_attr;
    CHECK(vector.is_global && vector.dlid >= 0xc000 && vector.dlid != 0xffff);
    return gid_text(vector.grh.dgid);
  };
  CHECK_EQ(mgid(RDMA_PS_IPOIB, "239.1.2.3"), "ff12:401b:ffff::f01:203");
  CHECK_EQ(mgid(RDMA_PS_UDP, "239.1.2.3"), "ff12:4001:ffff::f01:203");
  CHECK_EQ(mgid(RDMA_PS_IPOIB, "ff0e::5"), "ff12:601b:ffff::5");
  const std::string assigned = mgid(RDMA_PS_UDP, "0.0.0.0");
  CHECK(assigned.starts_with("ff12:a01b:") && assigned != mgid(RDMA_PS_UDP, "0.0.0.0"));
  CHECK_EQ(mgid(RDMA_PS_UDP, assigned), assigned);
}

}  // namespace cm_test
