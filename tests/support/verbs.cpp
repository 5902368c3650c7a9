#include "tests/support/verbs.h"

#include <arpa/inet.h>
#include <sched.h>

#include <cstdlib>

#include "tests/support/cases.h"

namespace support {
namespace {

const char* environment(const char* name, const char* fallback) {
  const char* value = getenv(name);
  return value != nullptr ? value : fallback;
}

Transition to_init(ibv_qp_type type) {
  Transition step = {{}, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT};
  step.attr.port_num = kPort;
  step.attr.qkey = kQkey;
  step.attr.qp_access_flags = type == IBV_QPT_RC ? kFullAccess : IBV_ACCESS_REMOTE_WRITE;
  step.mask |= type == IBV_QPT_UD ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS;
  return step;
}

Transition to_rtr(ibv_qp_type type, const ibv_ah_attr& path, uint32_t peer_qpn) {
  Transition step = {{}, IBV_QP_STATE};
  step.attr.ah_attr = path;
  step.attr.path_mtu = IBV_MTU_1024;
  step.attr.dest_qp_num = peer_qpn;
  step.attr.max_dest_rd_atomic = 4;
  step.attr.min_rnr_timer = 1;
  if (type != IBV_QPT_UD)
    step.mask |= IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
  if (type == IBV_QPT_RC) step.mask |= IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
  return step;
}

Transition to_rts(ibv_qp_type type) {
  Transition step = {{}, IBV_QP_STATE | IBV_QP_SQ_PSN};
  step.attr.timeout = 14;
  step.attr.retry_cnt = 7;
  step.attr.rnr_retry = 7;
  step.attr.max_rd_atomic = 4;
  if (type == IBV_QPT_RC) {
    step.mask |= IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC;
  }
  return step;
}

}  // namespace

// Loads the providers and their debug information, and has the common paths translated.
CASES(verbs_warm_up) {
  add_warm_up([] { Verbs().connected_pair(); });
}

int gid_index() {
  return atoi(environment("RDMA_GID_INDEX", "0"));
}

sockaddr_in local_address(uint16_t port) {
  sockaddr_in address = {};
  address.sin_family = AF_INET;
  address.sin_port = htons(port);
  CHECK(inet_pton(AF_INET, environment("RDMA_IP", "127.0.0.1"), &address.sin_addr) == 1);
  return address;
}

ibv_context* open_first_device() {
  ibv_device** devices = ibv_get_device_list(nullptr);
  if (devices == nullptr || devices[0] == nullptr) fail("no RDMA device: run under uverbs-run");
  ibv_context* context = ibv_open_device(devices[0]);
  CHECK(context != nullptr);
  ibv_free_device_list(devices);
  return context;
}

Verbs::Verbs() : context(open_first_device()), pd(ibv_alloc_pd(context)) {
  CHECK(pd != nullptr);
  cq = ibv_create_cq(context, 256, nullptr, nullptr, 0);
  CHECK(cq != nullptr);
}

Verbs::~Verbs() {
  for (ibv_qp* qp : qps_) ibv_destroy_qp(qp);
  for (ibv_mr* mr : mrs_) ibv_dereg_mr(mr);
  for (void* block : blocks_) free(block);
  ibv_destroy_cq(cq);
  ibv_dealloc_pd(pd);
  ibv_close_device(context);
}

ibv_mr* Verbs::register_memory(Bytes bytes, int access) {
  ibv_mr* mr = ibv_reg_mr(pd, bytes.data, bytes.size, access);
  CHECK(mr != nullptr);
  return mrs_.emplace_back(mr);
}

void Verbs::deregister(ibv_mr* mr) {
  std::erase(mrs_, mr);
  CHECK_EQ(ibv_dereg_mr(mr), 0);
}

ibv_qp_init_attr Verbs::qp_init_attr(ibv_qp_type type) const {
  ibv_qp_init_attr attr = {};
  attr.send_cq = cq;
  attr.recv_cq = cq;
  attr.cap = {.max_send_wr = 64,
              .max_recv_wr = 64,
              .max_send_sge = 4,
              .max_recv_sge = 4,
              .max_inline_data = 64};
  attr.qp_type = type;
  return attr;
}

ibv_qp* Verbs::create_qp(ibv_qp_type type) {
  return create_qp(qp_init_attr(type));
}

ibv_qp* Verbs::create_qp(ibv_qp_init_attr attr) {
  ibv_qp* qp = ibv_create_qp(pd, &attr);
  CHECK(qp != nullptr);
  return qps_.emplace_back(qp);
}

void Verbs::destroy(ibv_qp* qp) {
  std::erase(qps_, qp);
  CHECK_EQ(ibv_destroy_qp(qp), 0);
}

ibv_ah_attr Verbs::ah_attr() const {
  ibv_port_attr port = {};
  CHECK_EQ(ibv_query_port(context, kPort, &port), 0);
  ibv_ah_attr attr = {};
  CHECK_EQ(ibv_query_gid(context, kPort, gid_index(), &attr.grh.dgid), 0);
  attr.grh.sgid_index = gid_index();
  attr.grh.hop_limit = 1;
  attr.is_global = 1;
  attr.dlid = port.lid;
  attr.port_num = kPort;
  return attr;
}

Transition Verbs::transition(const ibv_qp* qp, ibv_qp_state to, uint32_t peer_qpn) const {
  Transition step = {{}, IBV_QP_STATE};
  if (to == IBV_QPS_INIT) step = to_init(qp->qp_type);
  if (to == IBV_QPS_RTR) step = to_rtr(qp->qp_type, ah_attr(), peer_qpn);
  if (to == IBV_QPS_RTS) step = to_rts(qp->qp_type);
  step.attr.qp_state = to;
  return step;
}

void Verbs::move(ibv_qp* qp, ibv_qp_state to, uint32_t peer_qpn) const {
  Transition step = transition(qp, to, peer_qpn);
  CHECK_EQ(ibv_modify_qp(qp, &step.attr, step.mask), 0);
}

void Verbs::connect(ibv_qp* a, ibv_qp* b) const {
  for (const ibv_qp_state state : {IBV_QPS_INIT, IBV_QPS_RTR, IBV_QPS_RTS}) {
    move(a, state, b->qp_num);
    if (b != a) move(b, state, a->qp_num);
  }
}

QpPair Verbs::connected_pair(ibv_qp_type type) {
  const QpPair pair = {create_qp(type), create_qp(type)};
  connect(pair.a, pair.b);
  return pair;
}

ibv_wc Verbs::wait_for_completion(ibv_cq* queue) const {
  ibv_wc completion;
  int count = 0;
  while ((count = ibv_poll_cq(queue != nullptr ? queue : cq, 1, &completion)) == 0) sched_yield();
  CHECK_EQ(count, 1);
  return completion;
}

}  // namespace support
