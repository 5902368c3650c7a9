// Correct programs and planted bugs, for the tool on Soft-iWARP.
#include <arpa/inet.h>
#include <rdma/rdma_verbs.h>
#include <rdma/siw-abi.h>

#include <array>
#include <cstdio>

#include "tests/kernel/judge/port.h"
#include "tests/support/cases.h"
#include "tests/support/raw.h"

using namespace support;

namespace {

constexpr int kTimeoutMs = 20000;

rdma_cm_id* create_id() {
  rdma_cm_id* id = nullptr;
  CHECK_EQ(rdma_create_id(rdma_create_event_channel(), &id, nullptr, RDMA_PS_TCP), 0);
  return id;
}

void add_qp(rdma_cm_id* id) {
  ibv_qp_init_attr attr = {.cap = {1, 1, 1, 1, 0}, .qp_type = IBV_QPT_RC, .sq_sig_all = 1};
  CHECK_EQ(rdma_create_qp(id, nullptr, &attr), 0);
}

rdma_cm_id* await(rdma_cm_id* id, rdma_cm_event_type type) {
  rdma_cm_event* event = nullptr;
  CHECK_EQ(rdma_get_cm_event(id->channel, &event), 0);
  CHECK_EQ(rdma_event_str(event->event), rdma_event_str(type));
  rdma_cm_id* subject = event->id;
  rdma_ack_cm_event(event);
  return subject;
}

struct Connection {
  explicit Connection(rdma_conn_param parameters = {}) {
    rdma_cm_id* listener = create_id();
    sockaddr_in any_port = {.sin_family = AF_INET, .sin_addr = {inet_addr(judge::port_ipv4())}};
    CHECK_EQ(rdma_bind_addr(listener, reinterpret_cast<sockaddr*>(&any_port)), 0);
    CHECK_EQ(rdma_listen(listener, 1), 0);
    CHECK_EQ(rdma_resolve_addr(client, nullptr, rdma_get_local_addr(listener), kTimeoutMs), 0);
    await(client, RDMA_CM_EVENT_ADDR_RESOLVED);
    CHECK_EQ(client->verbs->device->transport_type, IBV_TRANSPORT_IWARP);
    CHECK_EQ(rdma_resolve_route(client, kTimeoutMs), 0);
    await(client, RDMA_CM_EVENT_ROUTE_RESOLVED);
    add_qp(client);
    CHECK_EQ(rdma_connect(client, &parameters), 0);
    server = await(listener, RDMA_CM_EVENT_CONNECT_REQUEST);
    add_qp(server);
    CHECK_EQ(rdma_accept(server, nullptr), 0);
    await(client, RDMA_CM_EVENT_ESTABLISHED);
    await(server, RDMA_CM_EVENT_ESTABLISHED);
  }

  void transfer(Bytes from, Bytes to) const {
    ibv_mr* source = rdma_reg_msgs(client, from.data, from.size);
    ibv_mr* destination = rdma_reg_msgs(server, to.data, to.size);
    CHECK(source != nullptr && destination != nullptr);
    CHECK_EQ(rdma_post_recv(server, nullptr, to.data, to.size, destination), 0);
    CHECK_EQ(rdma_post_send(client, nullptr, from.data, from.size, source, 0), 0);
    ibv_wc sent, received;
    CHECK_EQ(rdma_get_send_comp(client, &sent), 1);
    CHECK_EQ(rdma_get_recv_comp(server, &received), 1);
    CHECK(sent.status == IBV_WC_SUCCESS && received.status == IBV_WC_SUCCESS);
  }

  rdma_cm_id* client = create_id();
  rdma_cm_id* server = nullptr;
};

// A context and a PD without libibverbs.
struct RawContext {
  RawContext() {
    uint8_t context[sizeof(ib_uverbs_get_context_resp) + sizeof(siw_uresp_alloc_ctx)];
    send(IB_USER_VERBS_CMD_GET_CONTEXT, ib_uverbs_get_context{address_of(context)}, context);
    send(IB_USER_VERBS_CMD_ALLOC_PD, ib_uverbs_alloc_pd{address_of(pd)}, pd);
  }

  void send(uint32_t opcode, Bytes request, Bytes response, Bytes driver_request = {}) const {
    CHECK_EQ(send_command(fd, Route::write, {opcode, request, response, driver_request}), 0);
  }

  void register_memory(Bytes driver_request, Bytes response) const {
    static char memory[64];
    const ib_uverbs_reg_mr request = {response.address(), address_of(memory), sizeof memory,
                                      address_of(memory), pd};
    send(IB_USER_VERBS_CMD_REG_MR, request, response, driver_request);
  }

  int fd = open_uverbs();
  uint32_t pd = 0;
};

struct Registered {
  uint8_t core[sizeof(ib_uverbs_reg_mr_resp)];
  uint8_t siw[sizeof(siw_uresp_reg_mr)];
  std::array<uint8_t, 16> spare;
};

}  // namespace

// Opens no device: Linux refuses a write() from a forked child.
CASES(warm_up) {
  add_warm_up([] { ibv_free_device_list(ibv_get_device_list(nullptr)); });
}

CASE(transfer_is_silent_and_defines_what_arrived) {
  const char message[] = "over iWARP";
  char room[sizeof message + 5];
  poison(room);
  Connection().transfer(message, room);
  CHECK_EQ(shadow_of(room), "11 defined, 5 undefined");
  CHECK_EQ(std::string(room), message);
}

CASE(unset_payload_is_named) {
  char message[16] = {}, room[16];
  poison(message[9]);
  expect_report("ibv_post_send(payload)");
  Connection().transfer(message, room);
}

CASE(unset_initiator_depth_is_named) {
  rdma_conn_param parameters = {};
  poison(parameters.initiator_depth);
  expect_report("rdma_cm(CONNECT.conn_param.initiator_depth)");
  const Connection connection(parameters);
}

CASE(unset_retry_count_is_silent) {
  rdma_conn_param parameters = {};
  poison(parameters.retry_count);
  const Connection connection(parameters);
}

// No command moves the client's QP beyond INIT.
CASE(freeing_a_receive_is_named_only_while_connected) {
  const Connection connection;
  const auto post_receive = [](rdma_cm_id* id) {
    void* room = malloc(16);
    CHECK_EQ(rdma_post_recv(id, nullptr, room, 16, rdma_reg_msgs(id, room, 16)), 0);
    return room;
  };
  void* servers = post_receive(connection.server);
  free(post_receive(connection.client));
  CHECK_EQ(error_count(), 1);
  expect_error("Freeing of the buffer of a request in flight");
  CHECK_EQ(rdma_disconnect(connection.server), 0);
  free(servers);
  CHECK_EQ(error_count(), 1);
}

CASE(unset_stag_key_is_named) {
  siw_ureq_reg_mr request = {};
  poison(request.stag_key);
  expect_report("uverbs(REG_MR.siw.stag_key)");
  Registered response;
  RawContext().register_memory(request, response);
}

CASE(unset_padding_beside_the_stag_key_is_silent) {
  siw_ureq_reg_mr request = {};
  poison(Bytes(request).from(sizeof request.stag_key));
  Registered response;
  RawContext().register_memory(request, response);
}

// Prints which it was, for the test to hold against the kernel's version.
CASE(spare_room_is_defined_only_if_the_kernel_fills_it) {
  Registered response;
  response.spare.fill(0x77);
  const auto before = response.spare;
  poison(response);
  RawContext().register_memory(siw_ureq_reg_mr{}, response);
  CHECK(is_defined(response.core) && is_defined(response.siw));
  const std::string shadow = shadow_of(response.spare);
  define(response.spare);
  const bool filled = response.spare == decltype(before){};
  CHECK(filled || response.spare == before);
  CHECK_EQ(shadow, filled ? "16 defined" : "16 undefined");
  puts(filled ? "filled" : "left");
}
