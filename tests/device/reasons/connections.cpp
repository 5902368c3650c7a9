// SPDX-License-Identifier: GPL-2.0-or-later
// Why librdmacm's calls are refused, and why its connections fail.
#include <arpa/inet.h>
#include <fcntl.h>
#include <rdma/rdma_cma.h>

#include "tests/device/reasons/asking.h"

namespace device {
namespace {

constexpr uint16_t kService = 7174;

struct End {
  explicit End(rdma_port_space space = RDMA_PS_TCP) {
    CHECK_EQ(rdma_create_id(channel, &id, nullptr, space), 0);
  }

  int bind(const char* host = "127.0.0.1") const {
    sockaddr_in address = local_address(kService);
    inet_pton(AF_INET, host, &address.sin_addr);
    return rdma_bind_addr(id, reinterpret_cast<sockaddr*>(&address));
  }
  void listen(const char* host = "127.0.0.1") const {
    CHECK(bind(host) == 0 && rdma_listen(id, 1) == 0);
  }
  void resolve() const {
    sockaddr_in address = local_address(kService);
    CHECK_EQ(rdma_resolve_addr(id, nullptr, reinterpret_cast<sockaddr*>(&address), 1000), 0);
    await(RDMA_CM_EVENT_ADDR_RESOLVED);
    CHECK_EQ(rdma_resolve_route(id, 1000), 0);
    await(RDMA_CM_EVENT_ROUTE_RESOLVED);
  }
  int connect(uint8_t length = 0) const {
    rdma_conn_param offer = offer_of(length);
    return rdma_connect(id, &offer);
  }
  static rdma_conn_param offer_of(uint8_t length) {
    static const uint8_t data[UINT8_MAX] = {};
    return {.private_data = data, .private_data_len = length, .qp_num = 0x100U + length};
  }

  rdma_cm_id* await(rdma_cm_event_type type) const {
    rdma_cm_event* event = nullptr;
    CHECK_EQ(rdma_get_cm_event(channel, &event), 0);
    CHECK_EQ(rdma_event_str(event->event), rdma_event_str(type));
    rdma_cm_id* subject = event->id;
    rdma_ack_cm_event(event);
    return subject;
  }
  void refused(const std::string& verb, int result, const std::string& why) const {
    expect_refusal(channel->fd, verb, error_of(result), why);
  }
  void fails(rdma_cm_event_type type, int status, const std::string& why) const {
    await(type);
    expect_told(std::string("An rdma_cm id got ") + rdma_event_str(type) + " with status " +
                    std::to_string(status),
                why);
  }

  rdma_event_channel* channel = rdma_create_event_channel();
  rdma_cm_id* id = nullptr;
};

CASE(cm_private_data_limits) {
  const End server, client;
  server.listen();
  client.resolve();
  client.refused("rdma_connect", client.connect(57),
                 "private_data_len is 57, and a connection request holds at most 56 bytes");
  CHECK_EQ(client.connect(56), 0);
  rdma_cm_id* request = server.await(RDMA_CM_EVENT_CONNECT_REQUEST);
  rdma_conn_param offer = End::offer_of(197);
  server.refused("rdma_reject", rdma_reject(request, offer.private_data, 149),
                 "private_data_len is 149, and a rejection holds at most 148 bytes");
  const std::string too_long =
      "private_data_len is 197, and a connection reply holds at most 196 bytes";
  server.refused("rdma_accept", rdma_accept(request, &offer), too_long);
  client.fails(RDMA_CM_EVENT_REJECTED, 28, "The peer's rdma_accept failed: " + too_long);
}

CASE(cm_calls_out_of_order) {
  const End fresh, server;
  fresh.refused("rdma_notify", rdma_notify(fresh.id, IBV_EVENT_COMM_EST),
                "The id has no device yet*");
  server.listen();
  server.refused("rdma_bind_addr", server.bind(),
                 "The id is listening, and only a new one can be bound");
  server.refused(
      "rdma_connect", server.connect(),
      "The id is listening, and rdma_connect comes right after rdma_resolve_route has succeeded");
  server.refused("rdma_listen", rdma_listen(server.id, 1),
                 "The id is listening, and only a new or a bound one can listen");
  rdma_conn_param offer = End::offer_of(0);
  server.refused("rdma_accept", rdma_accept(server.id, &offer),
                 "The id is listening, and has no connection to accept*");
}

CASE(cm_addresses_that_cannot_be_bound) {
  const End first, second;
  first.listen();
  second.refused("rdma_bind_addr", second.bind(),
                 "Port 7174 is taken: another id has it on 127.0.0.1");
  second.refused("rdma_bind_addr", second.bind("0.0.0.0"),
                 "Port 7174 is taken: another id has it on 127.0.0.1, which overlaps 0.0.0.0");
  second.refused("rdma_bind_addr", second.bind("203.0.113.77"),
                 "The address 203.0.113.77 is not one of this machine's");
}

CASE(cm_options) {
  const End end;
  int value = 1;
  end.refused("rdma_set_option",
              rdma_set_option(end.id, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, &value, sizeof value),
              "optlen is 4, and this option takes 1 byte");
}

void connect_and_fail(rdma_port_space space, rdma_cm_event_type type, int status,
                      const std::string& why) {
  const End client(space);
  client.resolve();
  CHECK_EQ(client.connect(), 0);
  client.fails(type, status, why);
}

CASE(cm_without_a_listener) {
  connect_and_fail(RDMA_PS_TCP, RDMA_CM_EVENT_REJECTED, 8, "Nothing listens on port 7174 *");
  connect_and_fail(RDMA_PS_UDP, RDMA_CM_EVENT_UNREACHABLE, 1, "Nothing listens on port 7174 *");
  CHECK_EQ(End().bind(), 0);
  connect_and_fail(RDMA_PS_TCP, RDMA_CM_EVENT_REJECTED, 8,
                   "Port 7174 is bound, but rdma_listen has not been called on it");
}

CASE(cm_listener_on_another_address) {
  End().listen("127.0.0.2");
  connect_and_fail(
      RDMA_PS_TCP, RDMA_CM_EVENT_REJECTED, 28,
      "The listener on port 7174 is bound to 127.0.0.2, and the request is for 127.0.0.1");
}

CASE(cm_peer_that_declines) {
  const End server, rejected, abandoned;
  server.listen();
  rejected.resolve();
  CHECK_EQ(rejected.connect(), 0);
  CHECK_EQ(rdma_reject(server.await(RDMA_CM_EVENT_CONNECT_REQUEST), nullptr, 0), 0);
  rejected.fails(RDMA_CM_EVENT_REJECTED, 28, "The peer called rdma_reject");
  abandoned.resolve();
  CHECK_EQ(abandoned.connect(), 0);
  CHECK_EQ(rdma_destroy_id(server.await(RDMA_CM_EVENT_CONNECT_REQUEST)), 0);
  abandoned.fails(RDMA_CM_EVENT_REJECTED, 28,
                  "The peer's id went away before the connection was established");
}

CASE(cm_port_space_of_another_link) {
  const End end(RDMA_PS_IPOIB);
  sockaddr_in address = local_address(kService);
  CHECK_EQ(rdma_resolve_addr(end.id, nullptr, reinterpret_cast<sockaddr*>(&address), 1000), 0);
  end.fails(RDMA_CM_EVENT_ADDR_ERROR, -EINVAL, "The port space is RDMA_PS_IPOIB, which needs *");
}

CASE(cm_polling_for_an_event_is_no_failure) {
  const End end;
  CHECK_EQ(fcntl(end.channel->fd, F_SETFL, O_NONBLOCK), 0);
  rdma_cm_event* event = nullptr;
  CHECK_EQ(error_of(rdma_get_cm_event(end.channel, &event)), EAGAIN);
}

}  // namespace
}  // namespace device
