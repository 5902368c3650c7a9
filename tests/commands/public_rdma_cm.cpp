// Mistakes and harmless omissions made through librdmacm. These cases run on mlx4 and on rxe.
#include <rdma/rdma_cma.h>

#include "tests/support/cases.h"
#include "tests/support/verbs.h"

using namespace support;

namespace {

constexpr int kTimeoutMs = 20000;

sockaddr* generic(sockaddr_in& address) {
  return reinterpret_cast<sockaddr*>(&address);
}

// A listener and a client in one process, each with its own channel.
class Peers {
 public:
  explicit Peers(rdma_port_space space = RDMA_PS_TCP)
      : listener(create_id(space)), client(create_id(space)) {
    sockaddr_in any_port = local_address();
    CHECK_EQ(rdma_bind_addr(listener, generic(any_port)), 0);
    CHECK_EQ(rdma_listen(listener, 1), 0);
    address = local_address(ntohs(rdma_get_src_port(listener)));
  }

  void resolve_address() {
    CHECK_EQ(rdma_resolve_addr(client, nullptr, generic(address), kTimeoutMs), 0);
    await(client, RDMA_CM_EVENT_ADDR_RESOLVED);
  }

  void resolve_route(int timeout_ms = kTimeoutMs) {
    resolve_address();
    CHECK_EQ(rdma_resolve_route(client, timeout_ms), 0);
    await(client, RDMA_CM_EVENT_ROUTE_RESOLVED);
  }

  // Returns the server's id for the request.
  rdma_cm_id* connect(rdma_conn_param parameters = {}) {
    resolve_route();
    add_qp(client);
    CHECK_EQ(rdma_connect(client, &parameters), 0);
    return await(listener, RDMA_CM_EVENT_CONNECT_REQUEST);
  }

  void accept(rdma_conn_param parameters) {
    rdma_cm_id* server = connect();
    add_qp(server);
    CHECK_EQ(rdma_accept(server, &parameters), 0);
    await(client, RDMA_CM_EVENT_ESTABLISHED);
  }

  rdma_cm_id* listener;
  rdma_cm_id* client;
  sockaddr_in address;

 private:
  static rdma_cm_id* create_id(rdma_port_space space) {
    rdma_event_channel* channel = rdma_create_event_channel();
    CHECK(channel != nullptr);
    rdma_cm_id* id = nullptr;
    CHECK_EQ(rdma_create_id(channel, &id, nullptr, space), 0);
    return id;
  }

  static void add_qp(rdma_cm_id* id) {
    ibv_qp_init_attr attr = {.cap = {1, 1, 1, 1, 0}, .qp_type = id->qp_type};
    CHECK_EQ(rdma_create_qp(id, nullptr, &attr), 0);
  }

  static rdma_cm_id* await(rdma_cm_id* id, rdma_cm_event_type type) {
    rdma_cm_event* event = nullptr;
    CHECK_EQ(rdma_get_cm_event(id->channel, &event), 0);
    CHECK_EQ(rdma_event_str(event->event), rdma_event_str(type));
    rdma_cm_id* subject = event->id;
    rdma_ack_cm_event(event);
    return subject;
  }
};

}  // namespace

// Opens no device: librdmacm would keep it, and Linux refuses a write() from a forked child.
CASES(rdma_cm_warm_up) {
  add_warm_up([] { rdma_destroy_event_channel(rdma_create_event_channel()); });
}

CASE(connection_is_silent) {
  Peers().accept({});
}

CASE(resolve_route_timeout_is_named) {
  int timeout_ms = kTimeoutMs;
  poison(timeout_ms);
  expect_report("rdma_cm(RESOLVE_ROUTE.timeout_ms)");
  Peers().resolve_route(timeout_ms);
}

CASE(resolve_addr_sin_zero_is_silent) {
  Peers peers;
  poison(peers.address.sin_zero);
  peers.resolve_address();
}

// librdmacm sends RESOLVE_ADDR to a kernel with AF_IB, and RESOLVE_IP to any other.
CASE(resolve_addr_port_is_named) {
  Peers peers;
  poison(peers.address.sin_port);
  expect_error(".dst_addr.sin_port) points to uninitialised");
  peers.resolve_address();
}

CASE(connect_retry_count_is_named) {
  rdma_conn_param parameters = {};
  poison(parameters.retry_count);
  expect_report("rdma_cm(CONNECT.conn_param.retry_count)");
  Peers().connect(parameters);
}

CASE(connect_retry_count_of_a_datagram_id_is_silent) {
  rdma_conn_param parameters = {};
  poison(parameters.retry_count);
  poison(parameters.flow_control);
  Peers(RDMA_PS_UDP).connect(parameters);
}

CASE(connect_private_data_is_named) {
  char data[8] = {};
  poison(data[7]);
  Peers().connect({.private_data = data, .private_data_len = 7});
  CHECK_EQ(error_count(), 0);
  expect_report("rdma_cm(CONNECT.conn_param.private_data)");
  Peers().connect({.private_data = data, .private_data_len = 8});
}

CASE(accept_rnr_retry_count_is_named) {
  rdma_conn_param parameters = {};
  poison(parameters.rnr_retry_count);
  expect_report("rdma_cm(ACCEPT.conn_param.rnr_retry_count)");
  Peers().accept(parameters);
}

CASE(accept_retry_count_is_silent) {
  rdma_conn_param parameters = {};
  poison(parameters.retry_count);
  Peers().accept(parameters);
}

CASE(reject_private_data_is_named) {
  char data[8] = {};
  poison(data[7]);
  expect_report("rdma_cm(REJECT.private_data)");
  CHECK_EQ(rdma_reject(Peers().connect(), data, sizeof data), 0);
}

CASE(set_option_value_is_named) {
  uint8_t tos = 0;
  poison(tos);
  expect_report("rdma_cm(SET_OPTION.optval)");
  CHECK_EQ(rdma_set_option(Peers().client, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, &tos, sizeof tos),
           0);
}
