// Requests and live ids on rdma_cm descriptors.
#pragma once

#include <netinet/in.h>
#include <rdma/rdma_user_cm.h>

#include "tests/kernel/judge/stage.h"

namespace judge {

constexpr uint16_t kServerPort = 7471;
constexpr uint16_t kClientPort = 7472;
constexpr uint16_t kAnyPort = 0;
constexpr uint64_t kUid = 0x0102030405060708;
constexpr uint32_t kResolveMilliseconds = 2000;

// librdmacm's enum rdma_cm_event_type, whose header clashes with the kernel's.
enum CmEvent : uint32_t {
  kAddressResolved = 0,
  kRouteResolved = 2,
  kConnectRequest = 4,
  kConnectResponse = 5,
  kEstablished = 9,
  kMulticastJoin = 12,
};

struct SocketAddress {
  __kernel_sockaddr_storage storage = {};
  uint16_t size = 0;

  sockaddr_in6 cut_to_ipv6() const;
};

SocketAddress own_ipv4(uint16_t port);
SocketAddress own_ipv6(uint16_t port);
SocketAddress guest_link_local(uint16_t port);
SocketAddress ip_address(const char* text, uint16_t port);
SocketAddress any_ib_address(uint16_t port);

// An id and its descriptor, which never blocks. A copy names the same id.
class CmId {
 public:
  explicit CmId(Stage& on, uint16_t port_space = RDMA_PS_TCP);
  CmId(Stage& on, int descriptor, uint32_t handle) : stage(&on), fd(descriptor), id(handle) {}

  Request command(uint32_t opcode, Bytes body, size_t response_size = 0) const;

  // For a body with the members `id` and `response`: fills in both.
  template <class Body>
  Request query(uint32_t opcode, Body body, Bytes response) const {
    body.id = id;
    body.response = response.address();
    return command(opcode, body, response.size);
  }

  Request bind(const SocketAddress& address) const;
  Request resolve_address(const SocketAddress& source, const SocketAddress& destination) const;
  Request resolve_route() const;
  Request listen(uint32_t backlog = 4) const;
  Request set_option(uint32_t level, uint32_t name, Bytes value) const;
  Request connect(uint32_t qp_num, size_t size = sizeof(rdma_ucm_connect)) const;
  Request accept(uint32_t qp_num, size_t size = sizeof(rdma_ucm_accept)) const;
  Request confirm() const;  // The active side's ACCEPT, which has no parameters.
  Request reject() const;
  Request join(const SocketAddress& group, Bytes response) const;
  Request get_event(size_t response_size) const;  // Waits until there is one.

  // For setting up: these fail the case unless all goes well.
  rdma_ucm_event_resp expect(CmEvent event) const;
  void ask_qp_attributes() const;  // As librdmacm does for a new QP. It tells the transport.
  void reach_server(uint16_t from_port = kClientPort, uint16_t to_port = kServerPort) const;

  // For observing.
  int next_event(rdma_ucm_event_resp& event, int milliseconds) const;
  void add_event(State& state, uint32_t qp_num = 0) const;  // Relative to `qp_num`.
  void add_addresses(State& state) const;
  void add_qp_attributes(State& state) const;

  Stage* stage;
  int fd;
  uint32_t id;
};

int open_event_channel(Stage& stage);

// The kernel refuses a QP number that a connection has lately used.
uint32_t fresh_qp_num();

// A listener on kServerPort, and a client that has the route to it.
struct CmPair {
  explicit CmPair(Stage& stage, uint16_t port_space = RDMA_PS_TCP,
                  uint16_t client_port = kClientPort);

  // Each takes the connection one step further, and returns the passive side's id.
  CmId requested(uint32_t qp_num = fresh_qp_num()) const;
  CmId accepted() const;
  CmId established() const;

  CmId listener, client;
};

}  // namespace judge
