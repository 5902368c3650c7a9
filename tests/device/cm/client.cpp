// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/device/cm/client.h"

#include <arpa/inet.h>
#include <poll.h>
#include <unistd.h>

#include <utility>

namespace cm_test {

uint16_t Address::size() const {
  if (storage.ss_family == AF_INET) return sizeof ipv4;
  if (storage.ss_family == AF_INET6) return sizeof ipv6;
  return storage.ss_family == AF_IB ? sizeof ib : 0;
}

uint16_t Address::port() const {
  return storage.ss_family == AF_IB ? be64toh(ib.service_id) : ntohs(ipv4.sin_port);
}

std::string Address::host() const {
  if (storage.ss_family == AF_INET) return inet_ntoa(ipv4.sin_addr);
  return gid_text(storage.ss_family == AF_IB ? ib.gid : ipv6.sin6_addr.s6_addr);
}

std::string gid_text(const void* gid) {
  char text[INET6_ADDRSTRLEN];
  return inet_ntop(AF_INET6, gid, text, sizeof text);
}

Address ip(const std::string& host, uint16_t port) {
  Address address;
  const bool ipv6 = host.find(':') != std::string::npos;
  address.ipv4.sin_family = ipv6 ? AF_INET6 : AF_INET;
  address.ipv4.sin_port = htons(port);
  CHECK(ipv6 ? inet_pton(AF_INET6, host.c_str(), &address.ipv6.sin6_addr)
             : inet_pton(AF_INET, host.c_str(), &address.ipv4.sin_addr));
  return address;
}

Address ib(const std::string& gid, uint16_t port_space, uint16_t port) {
  Address address;
  address.ib = {AF_IB, 0xffff, 0, {}, htobe64(uint64_t{port_space} << 16 | port), UINT64_MAX, 0};
  CHECK(inet_pton(AF_INET6, gid.c_str(), address.ib.gid));
  return address;
}

std::string own_host() {
  const char* const host = getenv("RDMA_IP");
  return host ? host : "127.0.0.1";
}

Address own(uint16_t port) {
  return ip(own_host(), port);
}

rdma_ucm_conn_param offer(const std::string& private_data) {
  static uint32_t count = 0;
  rdma_ucm_conn_param param{.qp_num = (getpid() << 8 | ++count) & 0xffffffU, .valid = 1};
  param.private_data_len = private_data.copy(reinterpret_cast<char*>(param.private_data), 255);
  return param;
}

int Id::send(uint32_t command, Bytes request, size_t room) const {
  return support::send_rdma_cm(fd, command, request, room);
}

int Id::bind(const Address& address) const {
  return send(RDMA_USER_CM_CMD_BIND, rdma_ucm_bind{number, address.size(), 0, address.storage});
}

int Id::listen(uint32_t backlog) const {
  return send(RDMA_USER_CM_CMD_LISTEN, rdma_ucm_listen{number, backlog});
}

int Id::resolve(const Address& destination, const Address& source) const {
  return send(RDMA_USER_CM_CMD_RESOLVE_ADDR,
              rdma_ucm_resolve_addr{number, 2000, source.size(), destination.size(), 0,
                                    source.storage, destination.storage});
}

int Id::resolve_route(uint32_t timeout_ms) const {
  return send(RDMA_USER_CM_CMD_RESOLVE_ROUTE, rdma_ucm_resolve_route{number, timeout_ms});
}

int Id::connect(const rdma_ucm_conn_param& param, rdma_ucm_ece ece) const {
  return send(RDMA_USER_CM_CMD_CONNECT, rdma_ucm_connect{param, number, 0, ece});
}

int Id::accept(const rdma_ucm_conn_param& param, rdma_ucm_ece ece) const {
  return send(RDMA_USER_CM_CMD_ACCEPT, rdma_ucm_accept{uid(), param, number, 0, ece});
}

int Id::establish() const {
  return accept({});
}

int Id::reject(const std::string& private_data, uint8_t reason) const {
  rdma_ucm_reject command{.id = number, .reason = reason};
  command.private_data_len = private_data.copy(reinterpret_cast<char*>(command.private_data), 255);
  return send(RDMA_USER_CM_CMD_REJECT, command);
}

int Id::disconnect() const {
  return send(RDMA_USER_CM_CMD_DISCONNECT, number);
}

int Id::notify(uint32_t event) const {
  return send(RDMA_USER_CM_CMD_NOTIFY, rdma_ucm_notify{number, event});
}

int Id::set_option(uint32_t name, Bytes value, uint32_t level) const {
  return send(RDMA_USER_CM_CMD_SET_OPTION, rdma_ucm_set_option{value.address(), number, level, name,
                                                               static_cast<uint32_t>(value.size)});
}

int Id::qp_attributes(uint32_t state, ib_uverbs_qp_attr& attributes) const {
  return send(RDMA_USER_CM_CMD_INIT_QP_ATTR,
              rdma_ucm_init_qp_attr{address_of(attributes), number, state}, sizeof attributes);
}

int Id::join(const Address& group, uint32_t& membership, uint16_t flags) const {
  return send(RDMA_USER_CM_CMD_JOIN_MCAST,
              rdma_ucm_join_mcast{address_of(membership), uid(), number, group.size(), flags,
                                  group.storage},
              sizeof membership);
}

ib_uverbs_qp_attr Id::qp_attributes(uint32_t state) const {
  ib_uverbs_qp_attr attributes{};
  CHECK_EQ(qp_attributes(state, attributes), 0);
  return attributes;
}

rdma_ucm_query_route_resp Id::route() const {
  rdma_ucm_query_route_resp response{};
  const rdma_ucm_query command{address_of(response), number};
  CHECK_EQ(send(RDMA_USER_CM_CMD_QUERY_ROUTE, command, sizeof response), 0);
  return response;
}

rdma_ucm_query_addr_resp Id::query(uint32_t option) const {
  rdma_ucm_query_addr_resp response{};
  const rdma_ucm_query command{address_of(response), number, option};
  CHECK_EQ(send(RDMA_USER_CM_CMD_QUERY, command, sizeof response), 0);
  return response;
}

uint32_t Id::destroy() const {
  uint32_t events = UINT32_MAX;
  const rdma_ucm_destroy_id command{address_of(events), number};
  CHECK_EQ(send(RDMA_USER_CM_CMD_DESTROY_ID, command, sizeof events), 0);
  return events;
}

void Channel::close() {
  if (fd >= 0) ::close(std::exchange(fd, -1));
}

Id Channel::create(uint16_t port_space, uint8_t qp_type) const {
  Id id{fd, 0};
  const rdma_ucm_create_id command{kUid, address_of(id.number), port_space, qp_type};
  CHECK_EQ(id.send(RDMA_USER_CM_CMD_CREATE_ID, command, sizeof id.number), 0);
  return id;
}

Id Channel::listener(uint16_t port_space, uint32_t backlog) const {
  const Id id = create(port_space);
  CHECK_EQ(id.bind(own()), 0);
  CHECK_EQ(id.listen(backlog), 0);
  return id;
}

Id Channel::routed(Id id, const Address& destination) const {
  CHECK_EQ(id.resolve(destination), 0);
  expect(kAddrResolved);
  CHECK_EQ(id.resolve_route(), 0);
  expect(kRouteResolved);
  return id;
}

Id Channel::routed_to(const Id& listener, uint16_t port_space) const {
  return routed(create(port_space), listener.source());
}

bool Channel::readable(int timeout_ms) const {
  pollfd watched{fd, POLLIN, 0};
  return poll(&watched, 1, timeout_ms) == 1;
}

int Channel::get_event(Event& event) const {
  return support::send_rdma_cm(fd, RDMA_USER_CM_CMD_GET_EVENT, address_of(event), sizeof event);
}

Event Channel::expect(EventType type, int status) const {
  Event event{};
  if (!readable(10000)) support::fail("no event; expected " + std::to_string(type));
  CHECK_EQ(get_event(event), 0);
  CHECK_EQ(event.event, type);
  CHECK_EQ(static_cast<int>(event.status), status);
  return event;
}

void Pair::request(const rdma_ucm_conn_param& param) {
  CHECK_EQ(active.connect(param), 0);
  passive = server.next_request();
}

void Pair::reply(const rdma_ucm_conn_param& param) {
  if (passive.fd == 0) request();
  CHECK_EQ(passive.accept(param), 0);
  client.expect(kConnectResponse);
}

void Pair::establish() {
  reply();
  CHECK_EQ(active.establish(), 0);
  server.expect(kEstablished);
}

}  // namespace cm_test
