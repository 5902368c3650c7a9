// Failed calls of librdmacm's.

#include <arpa/inet.h>
#include <fcntl.h>
#include <rdma/rdma_cma.h>

#include "tests/explain/expect.h"

namespace explain {
namespace {

constexpr const char* kNoConnection = "rdma_connect failed with EINVAL";

sockaddr* generic(sockaddr_in& address) {
  return reinterpret_cast<sockaddr*>(&address);
}

struct Id {
  explicit Id(rdma_port_space space = RDMA_PS_TCP, bool waits_itself = false)
      : channel(waits_itself ? nullptr : rdma_create_event_channel()) {
    CHECK_EQ(rdma_create_id(channel, &id, nullptr, space), 0);
  }

  rdma_cm_id* take(rdma_cm_event_type type) const {
    if (!channel) return id;
    rdma_cm_event* event = nullptr;
    CHECK_EQ(rdma_get_cm_event(channel, &event), 0);
    CHECK_EQ(event->event, type);
    rdma_cm_id* subject = event->id;
    rdma_ack_cm_event(event);
    return subject;
  }

  uint16_t listen() const {
    sockaddr_in address = local_address();
    CHECK(rdma_bind_addr(id, generic(address)) == 0 && rdma_listen(id, 1) == 0);
    return ntohs(rdma_get_src_port(id));
  }

  void resolve_address(uint16_t port) const {
    sockaddr_in address = local_address(port);
    CHECK_EQ(rdma_resolve_addr(id, nullptr, generic(address), 5000), 0);
    take(RDMA_CM_EVENT_ADDR_RESOLVED);
  }

  void reach(uint16_t port) const {
    resolve_address(port);
    CHECK_EQ(rdma_resolve_route(id, 5000), 0);
    take(RDMA_CM_EVENT_ROUTE_RESOLVED);
  }

  rdma_event_channel* channel;
  rdma_cm_id* id = nullptr;
};

int create_qp(rdma_cm_id* id) {
  ibv_qp_init_attr attr = {.cap = {4, 4, 1, 1, 0}, .qp_type = id->qp_type};
  return rdma_create_qp(id, nullptr, &attr);
}

rdma_conn_param with_private_data(uint8_t length) {
  static const char kData[255] = {};
  return {.private_data = kData, .private_data_len = length};
}

int connect(const Id& client, rdma_conn_param param) {
  CHECK_EQ(create_qp(client.id), 0);
  return rdma_connect(client.id, &param);
}

CASE(request_with_too_much_private_data) {
  expect_cause(kNoConnection, {"private_data_len is 57", "56 bytes"});
  const Id server, client;
  client.reach(server.listen());
  CHECK(connect(client, with_private_data(57)) != 0);
}

CASE(datagram_request_with_too_much_private_data) {
  expect_cause(kNoConnection, {"private_data_len is 181", "180 bytes"});
  const Id server(RDMA_PS_UDP), client(RDMA_PS_UDP);
  client.reach(server.listen());
  CHECK(connect(client, with_private_data(181)) != 0);
}

CASE(reply_with_too_much_private_data) {
  expect_cause("rdma_accept failed with EINVAL", {"private_data_len is 197", "196 bytes"});
  const Id server, client;
  client.reach(server.listen());
  CHECK_EQ(connect(client, with_private_data(56)), 0);
  rdma_cm_id* asked = server.take(RDMA_CM_EVENT_CONNECT_REQUEST);
  rdma_conn_param param = with_private_data(197);
  CHECK(create_qp(asked) == 0 && rdma_accept(asked, &param) != 0);
}

CASE(whole_connection_is_silent) {
  expect_not_in_log("RDMA failures");
  const Id server, client;
  client.reach(server.listen());
  CHECK_EQ(connect(client, with_private_data(56)), 0);
  rdma_cm_id* asked = server.take(RDMA_CM_EVENT_CONNECT_REQUEST);
  rdma_conn_param param = with_private_data(196);
  CHECK(create_qp(asked) == 0 && rdma_accept(asked, &param) == 0);
  client.take(RDMA_CM_EVENT_ESTABLISHED);
  server.take(RDMA_CM_EVENT_ESTABLISHED);
  post_receive(client.id->qp, {});
  CHECK_EQ(rdma_disconnect(client.id), 0);
  ibv_wc completion;
  while (ibv_poll_cq(client.id->recv_cq, 1, &completion) == 0) sched_yield();
  CHECK_EQ(completion.status, IBV_WC_WR_FLUSH_ERR);
}

CASE(reply_finds_the_qp_in_error) {
  expect_cause("rdma_get_cm_event failed with RDMA_CM_EVENT_CONNECT_ERROR", {"ERR", "INIT"});
  const Id server, client;
  client.reach(server.listen());
  CHECK_EQ(connect(client, {}), 0);
  ibv_qp_attr attr = {.qp_state = IBV_QPS_ERR};
  CHECK_EQ(ibv_modify_qp(client.id->qp, &attr, IBV_QP_STATE), 0);
  rdma_cm_id* asked = server.take(RDMA_CM_EVENT_CONNECT_REQUEST);
  CHECK(create_qp(asked) == 0 && rdma_accept(asked, nullptr) == 0);
  client.take(RDMA_CM_EVENT_CONNECT_ERROR);
}

CASE(look_for_an_event_is_silent) {
  expect_not_in_log("RDMA failures");
  const Id idle;
  rdma_cm_event* event = nullptr;
  fcntl(idle.channel->fd, F_SETFL, O_NONBLOCK);
  CHECK(rdma_get_cm_event(idle.channel, &event) != 0 && errno == EAGAIN);
}

CASE(connect_without_a_route) {
  expect_cause(kNoConnection, {"rdma_resolve_route"});
  const Id server, client;
  client.resolve_address(server.listen());
  CHECK(connect(client, {}) != 0);
}

CASE(connect_with_too_many_reads) {
  expect_cause(kNoConnection, {"initiator_depth is 200", "max_qp_init_rd_atom"});
  const Id server, client;
  client.reach(server.listen());
  CHECK(connect(client, {.initiator_depth = 200}) != 0);
}

CASE(connect_to_nobody) {
  expect_cause("rdma_connect failed with ECONNREFUSED", {"nobody listens"});
  const Id client(RDMA_PS_TCP, true);
  client.reach(9);
  CHECK(connect(client, {}) != 0);
}

CASE(address_without_a_family) {
  expect_cause("rdma_bind_addr failed with EINVAL", {"addr has family 0"});
  sockaddr_in address = local_address();
  address.sin_family = 0;
  CHECK(rdma_bind_addr(Id().id, generic(address)) != 0);
}

CASE(port_is_taken) {
  const Id server, second;
  sockaddr_in address = local_address(server.listen());
  expect_cause("rdma_bind_addr failed with EADDRINUSE", {std::to_string(ntohs(address.sin_port))});
  CHECK(rdma_bind_addr(second.id, generic(address)) != 0);
}

// The kernel says EADDRNOTAVAIL, as for an address that is not this machine's.
CASE(port_is_taken_from_the_wildcard) {
  const Id server, second;
  sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(server.listen())};
  expect_cause("rdma_bind_addr failed with EADDRNOTAVAIL",
               {std::to_string(ntohs(address.sin_port))});
  expect_not_in_log("of this machine");
  CHECK(rdma_bind_addr(second.id, generic(address)) != 0);
}

// Only the program's own call is reported, with the cause from the one inside it.
CASE(qp_of_an_id_is_too_large) {
  expect_cause("rdma_create_qp failed with EINVAL", {"cap.max_send_sge is 100"});
  expect_log("RDMA failures: 1 (");
  const Id client;
  client.resolve_address(9);
  ibv_qp_init_attr attr = {.cap = {4, 4, 100, 1, 0}, .qp_type = IBV_QPT_RC};
  CHECK(rdma_create_qp(client.id, nullptr, &attr) != 0);
}

CASE(second_qp_of_an_id) {
  expect_cause("rdma_create_qp failed with EINVAL", {"has a QP already"});
  const Id client;
  client.resolve_address(9);
  CHECK_EQ(create_qp(client.id), 0);
  CHECK(create_qp(client.id) != 0);
}

}  // namespace
}  // namespace explain
