// SPDX-License-Identifier: GPL-2.0-or-later
// An rdma_cm client without librdmacm, which would hide short forms, lengths and errno values.
// Commands return 0 or an errno value.
#pragma once

// First, or <linux/in6.h> defines the same structs.
#include <netinet/in.h>

#include <rdma/rdma_user_cm.h>

#include <cerrno>
#include <cstring>
#include <string>

#include "tests/support/cases.h"
#include "tests/support/raw.h"

namespace cm_test {

using support::address_of;
using support::Bytes;
using Event = rdma_ucm_event_resp;

enum EventType : uint32_t {
  kAddrResolved = 0,
  kAddrError = 1,
  kRouteResolved = 2,
  kRouteError = 3,
  kConnectRequest = 4,
  kConnectResponse = 5,
  kUnreachable = 7,
  kRejected = 8,
  kEstablished = 9,
  kDisconnected = 10,
  kDeviceRemoval = 11,
  kMulticastJoin = 12,
  kMulticastError = 13,
  kAddrChange = 14,
  kTimewaitExit = 15,
};

constexpr uint64_t kUnmapped = 8;
constexpr uint32_t kUnknownId = 0x7ffffff0;
constexpr uint32_t kUdpQkey = 0x01234567;
constexpr int kByConsumer = 28;

struct SockaddrIb {
  uint16_t family, pkey;
  uint32_t flowinfo;
  uint8_t gid[16];
  uint64_t service_id, service_id_mask, scope_id;
};

union Address {
  __kernel_sockaddr_storage storage{};
  sockaddr_in ipv4;
  sockaddr_in6 ipv6;
  SockaddrIb ib;

  uint16_t size() const;
  uint16_t port() const;
  std::string host() const;
};

Address ip(const std::string& host, uint16_t port = 0);
Address ib(const std::string& gid, uint16_t port_space, uint16_t port = 0);
std::string own_host();  // RDMA_IP, or 127.0.0.1.
Address own(uint16_t port = 0);
std::string gid_text(const void* gid);

// With a QP number that no other offer has, and this private data.
rdma_ucm_conn_param offer(const std::string& private_data = "");
template <class Param>
std::string text_in(const Param& param) {
  const auto* text = reinterpret_cast<const char*>(param.private_data);
  return {text, strnlen(text, param.private_data_len)};
}

struct Channel;

struct Id {
  int fd;
  uint32_t number;

  uint64_t uid() const { return 0x100000000 + number; }
  int send(uint32_t command, Bytes request, size_t room = 0) const;

  int bind(const Address& address) const;
  int listen(uint32_t backlog = 0) const;
  int resolve(const Address& destination, const Address& source = {}) const;
  int resolve_route(uint32_t timeout_ms = 2000) const;
  int connect(const rdma_ucm_conn_param& param = offer(), rdma_ucm_ece ece = {}) const;
  int accept(const rdma_ucm_conn_param& param = offer(), rdma_ucm_ece ece = {}) const;
  int establish() const;
  int reject(const std::string& private_data = "", uint8_t reason = 0) const;
  int disconnect() const;
  int notify(uint32_t event) const;
  int set_option(uint32_t name, Bytes value, uint32_t level = RDMA_OPTION_ID) const;
  int qp_attributes(uint32_t state, ib_uverbs_qp_attr& attributes) const;
  int join(const Address& group, uint32_t& membership, uint16_t flags = 0) const;

  // These fail the case on an error.
  ib_uverbs_qp_attr qp_attributes(uint32_t state) const;
  rdma_ucm_query_route_resp route() const;
  rdma_ucm_query_addr_resp query(uint32_t option = RDMA_USER_CM_QUERY_ADDR) const;
  Address source() const { return {query().src_addr}; }
  Address destination() const { return {query().dst_addr}; }
  uint32_t destroy() const;  // Returns the events reported.
};

struct Channel {
  static constexpr uint64_t kUid = 0x1122334455667788;

  Channel() = default;
  Channel(const Channel&) = delete;
  ~Channel() { close(); }
  void close();

  Id create(uint16_t port_space = RDMA_PS_TCP, uint8_t qp_type = 0) const;
  Id listener(uint16_t port_space = RDMA_PS_TCP, uint32_t backlog = 0) const;
  // The id, once it has a route to the destination.
  Id routed(Id id, const Address& destination) const;
  Id routed_to(const Id& listener, uint16_t port_space = RDMA_PS_TCP) const;

  bool readable(int timeout_ms = 0) const;
  int get_event(Event& event) const;
  Event expect(EventType type, int status = 0) const;
  Id next_request() const { return {fd, expect(kConnectRequest).id}; }

  int fd = support::open_rdma_cm();
};

// Two channels, with a connection taken as far as the case asks.
struct Pair {
  void request(const rdma_ucm_conn_param& param = offer());
  void reply(const rdma_ucm_conn_param& param = offer());
  void establish();

  Channel server, client;
  Id listener = server.listener();
  Id active = client.routed_to(listener);
  Id passive{};
};

}  // namespace cm_test
