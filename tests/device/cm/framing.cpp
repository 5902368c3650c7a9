// SPDX-License-Identifier: GPL-2.0-or-later
// Headers, lengths, bad pointers and handles.
#include <algorithm>

#include "tests/device/cm/client.h"

namespace cm_test {

namespace {

// The number of bytes that a query writes when it is given `room`, or minus its errno.
int bytes_written(const Id& id, uint32_t command, uint32_t option, size_t room) {
  std::vector<uint8_t> buffer(1024, 0xee);
  const int error = id.send(command, rdma_ucm_query{address_of(buffer), id.number, option}, room);
  const auto last = std::find_if(buffer.rbegin(), buffer.rend(), [](int b) { return b != 0xee; });
  return error != 0 ? -error : static_cast<int>(buffer.rend() - last);
}

}  // namespace

CASE(header_is_checked_first) {
  const Channel channel;
  const auto send = [&](rdma_ucm_cmd_hdr header) {
    return support::write_bytes(channel.fd, header);
  };
  CHECK_EQ(send({RDMA_USER_CM_CMD_JOIN_MCAST + 1, 0, 0}), EINVAL);
  CHECK_EQ(send({RDMA_USER_CM_CMD_GET_OPTION, 1, 0}), EINVAL);
  CHECK_EQ(send({RDMA_USER_CM_CMD_GET_OPTION, 0, 0}), ENOSYS);
  CHECK_EQ(support::write_bytes(channel.fd, {reinterpret_cast<void*>(kUnmapped), 16}), EFAULT);
}

CASE(responses_need_room) {
  const Channel channel;
  const Id id = channel.create();
  const uint8_t zeros[64] = {};
  CHECK_EQ(id.send(RDMA_USER_CM_CMD_CREATE_ID, zeros, 3), ENOSPC);
  CHECK_EQ(id.send(RDMA_USER_CM_CMD_DESTROY_ID, zeros, 3), ENOSPC);
  CHECK_EQ(id.send(RDMA_USER_CM_CMD_LEAVE_MCAST, zeros, 3), ENOSPC);
  CHECK_EQ(id.send(RDMA_USER_CM_CMD_INIT_QP_ATTR, zeros, sizeof(ib_uverbs_qp_attr) - 1), ENOSPC);
  CHECK_EQ(id.send(RDMA_USER_CM_CMD_GET_EVENT, zeros, offsetof(Event, reserved) - 1), ENOSPC);
}

CASE(queries_write_their_short_or_long_form) {
  const Pair pair;
  const auto check = [&](uint32_t command, uint32_t option, int shortest, int longest) {
    CHECK_EQ(bytes_written(pair.active, command, option, shortest - 1), -ENOSPC);
    CHECK_EQ(bytes_written(pair.active, command, option, shortest), shortest);
    CHECK_EQ(bytes_written(pair.active, command, option, 1000), longest);
  };
  check(RDMA_USER_CM_CMD_QUERY_ROUTE, 0, 200, 208);
  check(RDMA_USER_CM_CMD_QUERY, RDMA_USER_CM_QUERY_ADDR, 272, 280);
  check(RDMA_USER_CM_CMD_QUERY, RDMA_USER_CM_QUERY_GID, 272, 280);
  check(RDMA_USER_CM_CMD_QUERY, RDMA_USER_CM_QUERY_PATH, 8, 80);
  CHECK_EQ(bytes_written(pair.active, RDMA_USER_CM_CMD_QUERY, RDMA_USER_CM_QUERY_PATH, 79), 8);
  CHECK_EQ(bytes_written(pair.listener, RDMA_USER_CM_CMD_QUERY, RDMA_USER_CM_QUERY_PATH, 80), 8);
  CHECK_EQ(bytes_written(pair.active, RDMA_USER_CM_CMD_QUERY, 3, 1000), -ENOSYS);
}

CASE(create_checks_port_space_and_response) {
  const Channel channel;
  const Id id = channel.create();
  CHECK_EQ(id.send(RDMA_USER_CM_CMD_CREATE_ID, rdma_ucm_create_id{1, kUnmapped, 7}, 4), EINVAL);
  CHECK_EQ(id.send(RDMA_USER_CM_CMD_CREATE_ID, rdma_ucm_create_id{1, kUnmapped, RDMA_PS_TCP}, 4),
           EFAULT);
}

CASE(destroy_takes_effect_despite_a_bad_response) {
  const Channel channel;
  const Id id = channel.create();
  CHECK_EQ(id.send(RDMA_USER_CM_CMD_DESTROY_ID, rdma_ucm_destroy_id{kUnmapped, id.number}, 4),
           EFAULT);
  CHECK_EQ(id.listen(), ENOENT);
}

CASE(an_id_belongs_to_its_channel) {
  const Channel one;
  const Channel other;
  const Id id = one.create();
  CHECK_EQ((Id{other.fd, id.number}).listen(), EINVAL);
  CHECK_EQ((Id{other.fd, kUnknownId}).listen(), ENOENT);
  CHECK_EQ(id.listen(), 0);
}

CASE(fields_are_checked_before_the_id) {
  const Channel channel;
  const Id id{channel.fd, kUnknownId};
  const auto address = own().storage;
  CHECK_EQ(id.bind(own()), ENOENT);
  CHECK_EQ(id.bind({}), EINVAL);
  CHECK_EQ(id.send(RDMA_USER_CM_CMD_BIND, rdma_ucm_bind{id.number, 28, 0, address}), EINVAL);
  CHECK_EQ(id.send(RDMA_USER_CM_CMD_BIND, rdma_ucm_bind{id.number, 16, 1, address}), EINVAL);
  CHECK_EQ(id.send(RDMA_USER_CM_CMD_BIND_IP, rdma_ucm_bind_ip{0, {AF_IB}, id.number}), EINVAL);
  CHECK_EQ(id.resolve(own()), ENOENT);
  CHECK_EQ(id.resolve({}), EINVAL);
  CHECK_EQ(id.connect(), ENOENT);
  CHECK_EQ(id.connect({}), EINVAL);
  CHECK_EQ(id.reject("", 35), ENOENT);
  CHECK_EQ(id.reject("", 8), EINVAL);
  ib_uverbs_qp_attr attributes{};
  CHECK_EQ(id.qp_attributes(6, attributes), ENOENT);
  CHECK_EQ(id.qp_attributes(7, attributes), EINVAL);
  uint32_t membership = 0;
  CHECK_EQ(id.join(ip("239.1.2.3"), membership, 1), ENOENT);
  CHECK_EQ(id.join(ip("239.1.2.3"), membership, 2), EINVAL);
}

CASE(commands_that_need_a_device) {
  const Channel channel;
  const Id id = channel.create(RDMA_PS_UDP);
  CHECK_EQ(id.bind(ip("0.0.0.0")), 0);
  CHECK_EQ(id.route().node_guid, 0);
  ib_uverbs_qp_attr attributes{};
  uint32_t membership = 0;
  for (const int error :
       {id.resolve_route(), id.connect(), id.accept(), id.reject(), id.disconnect(), id.notify(4),
        id.qp_attributes(1, attributes), id.join(ip("239.1.2.3"), membership)}) {
    CHECK_EQ(error, EINVAL);
  }
}

CASE(short_connect_and_accept_have_no_ece) {
  Pair pair;
  const rdma_ucm_connect connect{offer(), pair.active.number, 0, {1, 2}};
  const size_t size = offsetof(rdma_ucm_connect, ece);
  CHECK_EQ(pair.active.send(RDMA_USER_CM_CMD_CONNECT, Bytes(connect).first(size - 1)), EINVAL);
  CHECK_EQ(pair.active.send(RDMA_USER_CM_CMD_CONNECT, Bytes(connect).first(size + 4)), 0);
  const Event request = pair.server.expect(kConnectRequest);
  CHECK_EQ(request.ece.vendor_id, 0);

  const Id passive{pair.server.fd, request.id};
  const rdma_ucm_accept accept{1, offer(), request.id, 0, {1, 2}};
  const Bytes short_form = Bytes(accept).first(offsetof(rdma_ucm_accept, ece));
  CHECK_EQ(passive.send(RDMA_USER_CM_CMD_ACCEPT, short_form.first(short_form.size - 1)), EINVAL);
  CHECK_EQ(passive.send(RDMA_USER_CM_CMD_ACCEPT, short_form), 0);
  CHECK_EQ(pair.client.expect(kConnectResponse).ece.vendor_id, 0);
}

CASE(ip_forms_of_bind_and_resolve) {
  const Channel channel;
  const Id bound = channel.create();
  CHECK_EQ(bound.send(RDMA_USER_CM_CMD_BIND_IP, rdma_ucm_bind_ip{0, own().ipv6, bound.number}), 0);
  CHECK_EQ(bound.source().host(), own_host());
  const Id id = channel.create();
  CHECK_EQ(id.send(RDMA_USER_CM_CMD_RESOLVE_IP, rdma_ucm_resolve_ip{{}, {}, id.number, 1}), EINVAL);
  CHECK_EQ(
      id.send(RDMA_USER_CM_CMD_RESOLVE_IP, rdma_ucm_resolve_ip{{}, own(99).ipv6, id.number, 2000}),
      0);
  channel.expect(kAddrResolved);
  CHECK_EQ(id.destination().port(), 99);
}

CASE(options_check_name_size_and_state) {
  const Channel channel;
  const Id id = channel.create();
  const uint8_t byte = 1;
  CHECK_EQ(id.set_option(RDMA_OPTION_ID_TOS, 1), EINVAL);
  CHECK_EQ(id.set_option(RDMA_OPTION_ID_REUSEADDR, byte), EINVAL);
  CHECK_EQ(id.set_option(4, byte), ENOSYS);
  CHECK_EQ(id.set_option(0, byte, RDMA_OPTION_IB), ENOSYS);
  CHECK_EQ(id.set_option(0, byte, 2), ENOSYS);
  CHECK_EQ(id.set_option(4, {reinterpret_cast<void*>(kUnmapped), 1}), EFAULT);
  CHECK_EQ(id.set_option(4, {&byte, 1 << 30}), EINVAL);
  CHECK_EQ(channel.create(RDMA_PS_UDP).set_option(RDMA_OPTION_ID_ACK_TIMEOUT, byte), EINVAL);
  CHECK_EQ(id.bind(own()), 0);
  CHECK_EQ(id.set_option(RDMA_OPTION_ID_REUSEADDR, 0), EINVAL);
  CHECK_EQ(id.set_option(RDMA_OPTION_ID_REUSEADDR, 1), 0);
  CHECK_EQ(id.set_option(RDMA_OPTION_ID_AFONLY, 1), 0);
  CHECK_EQ(id.listen(), 0);
  CHECK_EQ(id.set_option(RDMA_OPTION_ID_REUSEADDR, 1), EINVAL);
  CHECK_EQ(id.set_option(RDMA_OPTION_ID_AFONLY, 1), EINVAL);
}

CASE(fabric_limits_ids) {
  constexpr int kLimit = 65536;
  Channel channel;
  for (int count = 0; count < kLimit; ++count) channel.create();
  const Channel other;
  uint32_t number = 0;
  const rdma_ucm_create_id create{1, address_of(number), RDMA_PS_TCP};
  CHECK_EQ(support::send_rdma_cm(other.fd, RDMA_USER_CM_CMD_CREATE_ID, create, 4), ENOMEM);
  channel.close();
  other.create();
}

}  // namespace cm_test
