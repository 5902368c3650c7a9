// The objects that most cases need, through the public API, on the first device (mlx4 or rxe).
// RDMA_GID_INDEX and RDMA_IP in the environment give the local address (0 and 127.0.0.1).
#pragma once

#include <infiniband/verbs.h>
#include <netinet/in.h>

#include <cstdint>
#include <vector>

#include "tests/support/shadow.h"

namespace support {

constexpr uint8_t kPort = 1;
constexpr uint32_t kQkey = 0x11111111;
constexpr int kFullAccess = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE |
                            IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC;

int gid_index();
sockaddr_in local_address(uint16_t port = 0);
ibv_context* open_first_device();

struct QpPair {
  ibv_qp* a;
  ibv_qp* b;
};

// The arguments of one ibv_modify_qp.
struct Transition {
  ibv_qp_attr attr;
  int mask;
};

// Any failure fails the case. The destructor releases the QPs and MRs made here, then the rest.
class Verbs {
 public:
  Verbs();
  ~Verbs();
  Verbs(const Verbs&) = delete;
  Verbs& operator=(const Verbs&) = delete;

  ibv_mr* register_memory(Bytes bytes, int access = IBV_ACCESS_LOCAL_WRITE);
  void deregister(ibv_mr* mr);
  // Once no request can need it.
  void free_at_the_end(void* block) { blocks_.push_back(block); }

  // Both queues on `cq`: 64 requests of 4 entries, 64 bytes inline, signalled on request.
  ibv_qp_init_attr qp_init_attr(ibv_qp_type type = IBV_QPT_RC) const;
  ibv_qp* create_qp(ibv_qp_type type = IBV_QPT_RC);
  ibv_qp* create_qp(ibv_qp_init_attr attr);
  void destroy(ibv_qp* qp);

  ibv_ah_attr ah_attr() const;  // The way to our own port.
  Transition transition(const ibv_qp* qp, ibv_qp_state to, uint32_t peer_qpn = 0) const;
  void move(ibv_qp* qp, ibv_qp_state to, uint32_t peer_qpn = 0) const;
  void connect(ibv_qp* a, ibv_qp* b) const;  // Both from RESET to RTS; for RC, UC and UD.
  QpPair connected_pair(ibv_qp_type type = IBV_QPT_RC);

  ibv_wc wait_for_completion(ibv_cq* queue = nullptr) const;  // On `cq` by default.

  ibv_context* context;
  ibv_pd* pd;
  ibv_cq* cq;

 private:
  std::vector<ibv_qp*> qps_;
  std::vector<ibv_mr*> mrs_;
  std::vector<void*> blocks_;
};

}  // namespace support
