#include "tests/kernel/judge/cm.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <net/if.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <numeric>

#include "tests/kernel/judge/port.h"
#include "tests/support/cases.h"

namespace judge {
namespace {

constexpr uint8_t kPrivateDataLength = 10;
constexpr rdma_ucm_ece kEce = {0x02c9, 0x1234};

// The kernel's sockaddr_ib, which is in no uapi header.
struct IbAddress {
  uint16_t family, pkey;
  uint32_t flowinfo;
  uint8_t gid[16];
  uint64_t service_id, service_id_mask, scope_id;
};

SocketAddress from_bytes(Bytes bytes) {
  SocketAddress address = {.size = static_cast<uint16_t>(bytes.size)};
  memcpy(&address.storage, bytes.data, bytes.size);
  return address;
}

// A query hands an address back as it was given, which is no use of it. These members count only
// through what they do to the device, the route and the events.
void blank_echoes(Bytes address) {
  switch (as<sa_family_t>(address)) {
    case AF_INET:
      memset(as<sockaddr_in>(address).sin_zero, 0, sizeof(sockaddr_in::sin_zero));
      break;
    case AF_INET6:
      as<sockaddr_in6>(address).sin6_flowinfo = as<sockaddr_in6>(address).sin6_scope_id = 0;
      break;
    case AF_IB:
      as<IbAddress>(address).flowinfo = as<IbAddress>(address).scope_id = 0;
      break;
  }
}

rdma_ucm_conn_param connection_parameters(uint32_t qp_num) {
  rdma_ucm_conn_param parameters = {.qp_num = qp_num,
                                    .private_data_len = kPrivateDataLength,
                                    .responder_resources = 1,
                                    .initiator_depth = 1,
                                    .retry_count = 5,
                                    .rnr_retry_count = 6,
                                    .valid = 1};
  std::iota(parameters.private_data, parameters.private_data + kPrivateDataLength, 'a');
  return parameters;
}

// Leaves the arena alone, as observers ask a lot.
template <class Body>
int ask(const CmId& subject, uint32_t opcode, Body body, Bytes answer) {
  body.id = subject.id;
  body.response = answer.address();
  return support::send_rdma_cm(subject.fd, opcode, body, answer.size);
}

}  // namespace

sockaddr_in6 SocketAddress::cut_to_ipv6() const {
  return as<sockaddr_in6>(storage);
}

SocketAddress own_ipv4(uint16_t port) {
  return ip_address(port_ipv4(), port);
}

SocketAddress own_ipv6(uint16_t port) {
  return ip_address(port_ipv6(), port);
}

SocketAddress guest_link_local(uint16_t port) {
  sockaddr_in6 address = ip_address("fe80::1", port).cut_to_ipv6();
  address.sin6_scope_id = if_nametoindex("rdma0");
  return from_bytes(address);
}

SocketAddress ip_address(const char* text, uint16_t port) {
  sockaddr_in ipv4 = {.sin_family = AF_INET, .sin_port = htons(port)};
  if (inet_pton(AF_INET, text, &ipv4.sin_addr) == 1) return from_bytes(ipv4);
  sockaddr_in6 ipv6 = {.sin6_family = AF_INET6, .sin6_port = htons(port)};
  CHECK(inet_pton(AF_INET6, text, &ipv6.sin6_addr) == 1);
  return from_bytes(ipv6);
}

SocketAddress any_ib_address(uint16_t port) {
  const IbAddress address = {.family = AF_IB,
                             .pkey = 0xffff,
                             .service_id = htobe64(uint64_t{RDMA_PS_TCP} << 16 | port),
                             .service_id_mask = ~0ULL};
  return from_bytes(address);
}

int open_event_channel(Stage& stage) {
  const int fd = stage.adopt(support::open_rdma_cm());
  CHECK(fcntl(fd, F_SETFL, O_NONBLOCK) == 0);
  return fd;
}

uint32_t fresh_qp_num() {
  static uint32_t last = getpid() << 14;
  last += 4;
  return (last & 0x7fffff) | 0x800000;
}

CmId::CmId(Stage& on, uint16_t port_space) : CmId(on, open_event_channel(on), 0) {
  const Bytes response = stage->output(sizeof(rdma_ucm_create_id_resp));
  const rdma_ucm_create_id request = {kUid, response.address(), port_space};
  stage->run(command(RDMA_USER_CM_CMD_CREATE_ID, request, response.size));
  id = as<uint32_t>(response);
}

Request CmId::command(uint32_t opcode, Bytes body, size_t response_size) const {
  return stage->raw_request(abi_model::Route::CmWrite, fd,
                            support::frame_for_rdma_cm(opcode, body, response_size));
}

Request CmId::bind(const SocketAddress& address) const {
  return command(RDMA_USER_CM_CMD_BIND, rdma_ucm_bind{id, address.size, 0, address.storage});
}

Request CmId::resolve_address(const SocketAddress& source, const SocketAddress& destination) const {
  return command(RDMA_USER_CM_CMD_RESOLVE_ADDR,
                 rdma_ucm_resolve_addr{id, kResolveMilliseconds, source.size, destination.size, 0,
                                       source.storage, destination.storage});
}

Request CmId::resolve_route() const {
  return command(RDMA_USER_CM_CMD_RESOLVE_ROUTE, rdma_ucm_resolve_route{id, kResolveMilliseconds});
}

Request CmId::listen(uint32_t backlog) const {
  return command(RDMA_USER_CM_CMD_LISTEN, rdma_ucm_listen{id, backlog});
}

Request CmId::set_option(uint32_t level, uint32_t name, Bytes value) const {
  const rdma_ucm_set_option request = {stage->input(value).address(), id, level, name,
                                       static_cast<uint32_t>(value.size)};
  return command(RDMA_USER_CM_CMD_SET_OPTION, request);
}

Request CmId::connect(uint32_t qp_num, size_t size) const {
  const rdma_ucm_connect request = {connection_parameters(qp_num), id, 0, kEce};
  return command(RDMA_USER_CM_CMD_CONNECT, Bytes(request).first(size));
}

Request CmId::accept(uint32_t qp_num, size_t size) const {
  const rdma_ucm_accept request = {kUid, connection_parameters(qp_num), id, 0, kEce};
  return command(RDMA_USER_CM_CMD_ACCEPT, Bytes(request).first(size));
}

Request CmId::confirm() const {
  return command(RDMA_USER_CM_CMD_ACCEPT, rdma_ucm_accept{.id = id});
}

Request CmId::reject() const {
  return command(RDMA_USER_CM_CMD_REJECT,
                 rdma_ucm_reject{.id = id, .private_data_len = 4, .private_data = "busy"});
}

Request CmId::join(const SocketAddress& group, Bytes response) const {
  const rdma_ucm_join_mcast request = {.uid = kUid, .addr_size = group.size, .addr = group.storage};
  return query(RDMA_USER_CM_CMD_JOIN_MCAST, request, response);
}

Request CmId::get_event(size_t response_size) const {
  CHECK(readable(fd, kSetUpMilliseconds));
  return command(RDMA_USER_CM_CMD_GET_EVENT,
                 rdma_ucm_get_event{stage->output(response_size).address()}, response_size);
}

rdma_ucm_event_resp CmId::expect(CmEvent event) const {
  CHECK(readable(fd, kSetUpMilliseconds));
  const Bytes response = stage->output(sizeof(rdma_ucm_event_resp));
  stage->run(
      command(RDMA_USER_CM_CMD_GET_EVENT, rdma_ucm_get_event{response.address()}, response.size));
  CHECK_EQ(as<rdma_ucm_event_resp>(response).event, event);
  return as<rdma_ucm_event_resp>(response);
}

void CmId::ask_qp_attributes() const {
  stage->run(query(RDMA_USER_CM_CMD_INIT_QP_ATTR, rdma_ucm_init_qp_attr{.qp_state = IBV_QPS_INIT},
                   stage->output(sizeof(ib_uverbs_qp_attr))));
}

void CmId::reach_server(uint16_t from_port, uint16_t to_port) const {
  stage->run(resolve_address(own_ipv4(from_port), own_ipv4(to_port)));
  expect(kAddressResolved);
  stage->run(resolve_route());
  expect(kRouteResolved);
}

int CmId::next_event(rdma_ucm_event_resp& event, int milliseconds) const {
  event = {};
  if (!readable(fd, milliseconds)) return ETIMEDOUT;
  return support::send_rdma_cm(fd, RDMA_USER_CM_CMD_GET_EVENT,
                               rdma_ucm_get_event{support::address_of(event)}, sizeof event);
}

void CmId::add_event(State& state, uint32_t qp_num) const {
  rdma_ucm_event_resp event;
  state.add(next_event(event, kObserveMilliseconds));
  if (event.param.conn.qp_num != 0) event.param.conn.qp_num -= qp_num;
  state.add_bytes(event);
}

void CmId::add_addresses(State& state) const {
  rdma_ucm_query_addr_resp addresses = {};
  rdma_ucm_query_route_resp route = {};
  state.add(ask(*this, RDMA_USER_CM_CMD_QUERY, rdma_ucm_query{}, addresses));
  state.add(ask(*this, RDMA_USER_CM_CMD_QUERY_ROUTE, rdma_ucm_query{}, route));
  blank_echoes(addresses.src_addr);
  blank_echoes(addresses.dst_addr);
  route.src_addr = route.dst_addr = {};
  state.add_bytes(addresses);
  state.add_bytes(route);
}

void CmId::add_qp_attributes(State& state) const {
  for (const uint32_t qp_state : {IBV_QPS_INIT, IBV_QPS_RTR, IBV_QPS_RTS}) {
    ib_uverbs_qp_attr attributes = {};
    state.add(ask(*this, RDMA_USER_CM_CMD_INIT_QP_ATTR, rdma_ucm_init_qp_attr{.qp_state = qp_state},
                  attributes));
    state.add_bytes(attributes);
  }
}

CmPair::CmPair(Stage& stage, uint16_t port_space, uint16_t client_port)
    : listener(stage, port_space), client(stage, port_space) {
  stage.run(listener.bind(own_ipv4(kServerPort)));
  stage.run(listener.listen());
  client.reach_server(client_port);
}

CmId CmPair::requested(uint32_t qp_num) const {
  client.stage->run(client.connect(qp_num));
  return {*listener.stage, listener.fd, listener.expect(kConnectRequest).id};
}

CmId CmPair::accepted() const {
  const CmId server = requested();
  server.stage->run(server.accept(fresh_qp_num()));
  client.expect(kConnectResponse);
  return server;
}

CmId CmPair::established() const {
  const CmId server = accepted();
  client.stage->run(client.confirm());
  server.expect(kEstablished);
  return server;
}

}  // namespace judge
