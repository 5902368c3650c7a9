// SPDX-License-Identifier: GPL-2.0-or-later
// Makes every kind of frame, for test_capture.py. Prints the QP numbers and keys that the frames
// must show, and what a sniffer flow received.
#include <cstdio>
#include <numeric>

#include "tests/support/cases.h"
#include "tests/support/verbs.h"

namespace {

constexpr uint32_t kMtu = 256;
constexpr uint8_t kHopLimit = 64;  // Wireshark remarks on a low one
constexpr uint32_t kImmediate = 0x01020304;
constexpr uint32_t kShort = 5;
constexpr uint32_t kLong = 2 * kMtu + 1;

class Sniffer {
 public:
  explicit Sniffer(support::Verbs& verbs)
      : cq_(ibv_create_cq(verbs.context, kFrames, nullptr, nullptr, 0)) {
    ibv_qp_init_attr init{.send_cq = cq_, .recv_cq = cq_, .cap = {1, kFrames, 1, 1, 0}};
    init.qp_type = IBV_QPT_RAW_PACKET;
    ibv_qp* const qp = ibv_create_qp(verbs.pd, &init);
    CHECK(qp != nullptr);
    ibv_qp_attr attr{.qp_state = IBV_QPS_INIT, .port_num = support::kPort};
    CHECK_EQ(ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PORT), 0);
    attr.qp_state = IBV_QPS_RTR;
    CHECK_EQ(ibv_modify_qp(qp, &attr, IBV_QP_STATE), 0);
    const ibv_mr* const mr = verbs.register_memory(room_);
    for (uint64_t index = 0; index < kFrames; ++index) {
      ibv_sge entry{support::address_of(room_) + index * kRoom, kRoom, mr->lkey};
      ibv_recv_wr request{index, nullptr, &entry, 1};
      ibv_recv_wr* bad = nullptr;
      CHECK_EQ(ibv_post_recv(qp, &request, &bad), 0);
    }
    ibv_flow_attr flow{.type = IBV_FLOW_ATTR_SNIFFER, .size = sizeof flow, .port = support::kPort};
    CHECK(ibv_create_flow(qp, &flow) != nullptr);
  }

  void print() const {
    for (ibv_wc completion{}; ibv_poll_cq(cq_, 1, &completion) == 1;) {
      CHECK_EQ(completion.status, IBV_WC_SUCCESS);
      printf("frame ");
      for (uint32_t at = 0; at < completion.byte_len; ++at) {
        printf("%02x", room_[completion.wr_id * kRoom + at]);
      }
      printf("\n");
    }
  }

 private:
  static constexpr uint32_t kFrames = 256, kRoom = 512;

  ibv_cq* cq_;
  std::vector<uint8_t> room_ = std::vector<uint8_t>(size_t{kFrames} * kRoom);
};

struct Traffic {
  Traffic() { std::iota(source.begin(), source.end(), 0); }

  support::QpPair connect(ibv_qp_type type) {
    const support::QpPair pair{verbs.create_qp(type), verbs.create_qp(type)};
    for (const auto& [qp, peer] : {pair, {pair.b, pair.a}}) {
      for (const ibv_qp_state state : {IBV_QPS_INIT, IBV_QPS_RTR, IBV_QPS_RTS}) {
        support::Transition step = verbs.transition(qp, state, peer->qp_num);
        step.attr.path_mtu = IBV_MTU_256;
        step.attr.sq_psn = step.attr.rq_psn = 0xfffffe;  // so that it wraps
        step.attr.rnr_retry = 0;
        step.attr.ah_attr.grh.hop_limit = kHopLimit;
        CHECK_EQ(ibv_modify_qp(qp, &step.attr, step.mask), 0);
      }
    }
    printf("qps %u %u\n", pair.a->qp_num, pair.b->qp_num);
    return pair;
  }

  ibv_send_wr request(ibv_wr_opcode opcode) const {
    ibv_send_wr work{.opcode = opcode, .imm_data = htonl(kImmediate)};
    work.wr.rdma = {support::address_of(target), target_mr->rkey};
    if (opcode == IBV_WR_ATOMIC_CMP_AND_SWP || opcode == IBV_WR_ATOMIC_FETCH_AND_ADD) {
      work.wr.atomic = {support::address_of(counter), 40, 50, counter_mr->rkey};
    }
    return work;
  }

  ibv_wc_status post(ibv_qp* qp, ibv_send_wr work, uint32_t length) const {
    ibv_sge entry{support::address_of(source), length, source_mr->lkey};
    work.sg_list = &entry;
    work.num_sge = length != 0;
    work.send_flags |= IBV_SEND_SIGNALED;
    ibv_send_wr* bad = nullptr;
    CHECK_EQ(ibv_post_send(qp, &work, &bad), 0);
    return verbs.wait_for_completion().status;
  }

  void deliver(support::QpPair pair, const ibv_send_wr& work, uint32_t length) const {
    ibv_sge entry{support::address_of(target), 1024, target_mr->lkey};
    ibv_recv_wr receive{0, nullptr, &entry, 1};
    ibv_recv_wr* bad = nullptr;
    CHECK_EQ(ibv_post_recv(pair.b, &receive, &bad), 0);
    CHECK_EQ(post(pair.a, work, length), IBV_WC_SUCCESS);
    CHECK_EQ(verbs.wait_for_completion().status, IBV_WC_SUCCESS);
  }

  void send_and_write(support::QpPair pair) const {
    for (const uint32_t length : {kShort, kLong}) {
      deliver(pair, request(IBV_WR_SEND), length);
      deliver(pair, request(IBV_WR_SEND_WITH_IMM), length);
      CHECK_EQ(post(pair.a, request(IBV_WR_RDMA_WRITE), length), IBV_WC_SUCCESS);
      deliver(pair, request(IBV_WR_RDMA_WRITE_WITH_IMM), length);
    }
  }

  void send_and_invalidate(support::QpPair pair, uint32_t length) const {
    ibv_mw* const window = ibv_alloc_mw(verbs.pd, IBV_MW_TYPE_2);
    CHECK(window != nullptr);
    ibv_send_wr bind{.opcode = IBV_WR_BIND_MW};
    const uint32_t key = ibv_inc_rkey(window->rkey);
    bind.bind_mw = {
        window, key, {target_mr, support::address_of(target), 8, IBV_ACCESS_REMOTE_READ}};
    CHECK_EQ(post(pair.b, bind, 0), IBV_WC_SUCCESS);
    deliver(pair, {.opcode = IBV_WR_SEND_WITH_INV, .invalidate_rkey = key}, length);
    printf("invalidated %u\n", key);
  }

  support::Verbs verbs;
  std::vector<uint8_t> source = std::vector<uint8_t>(1024), target = source;
  uint64_t counter = 40;
  ibv_mr* source_mr = verbs.register_memory(source);
  ibv_mr* target_mr = verbs.register_memory(target, support::kFullAccess | IBV_ACCESS_MW_BIND);
  ibv_mr* counter_mr = verbs.register_memory(counter, support::kFullAccess);
};

}  // namespace

CASE(every_kind) {
  // Never destroyed: its objects go with the process.
  static Traffic& traffic = *new Traffic;
  const Sniffer sniffer(traffic.verbs);
  printf("target %lu %u\n", support::address_of(traffic.target), traffic.target_mr->rkey);

  const support::QpPair rc = traffic.connect(IBV_QPT_RC);
  traffic.send_and_write(rc);
  traffic.send_and_write(traffic.connect(IBV_QPT_UC));

  const support::QpPair ud = traffic.connect(IBV_QPT_UD);
  ibv_ah_attr path = traffic.verbs.ah_attr();
  path.grh.traffic_class = 0x68;
  path.grh.hop_limit = kHopLimit;
  for (const ibv_wr_opcode opcode : {IBV_WR_SEND, IBV_WR_SEND_WITH_IMM}) {
    ibv_send_wr work = traffic.request(opcode);
    work.send_flags = IBV_SEND_SOLICITED;
    work.wr.ud = {ibv_create_ah(traffic.verbs.pd, &path), ud.b->qp_num, support::kQkey};
    CHECK(work.wr.ud.ah != nullptr);
    traffic.deliver(ud, work, kShort);
  }

  for (const uint32_t length : {kShort, kLong}) {
    traffic.send_and_invalidate(rc, length);
    CHECK_EQ(traffic.post(rc.a, traffic.request(IBV_WR_RDMA_READ), length), IBV_WC_SUCCESS);
  }
  CHECK_EQ(traffic.post(rc.a, traffic.request(IBV_WR_ATOMIC_CMP_AND_SWP), 8), IBV_WC_SUCCESS);
  CHECK_EQ(traffic.post(rc.a, traffic.request(IBV_WR_ATOMIC_FETCH_AND_ADD), 8), IBV_WC_SUCCESS);

  CHECK_EQ(traffic.post(traffic.connect(IBV_QPT_RC).a, traffic.request(IBV_WR_SEND), 0),
           IBV_WC_RNR_RETRY_EXC_ERR);
  ibv_send_wr trespass = traffic.request(IBV_WR_RDMA_WRITE);
  trespass.wr.rdma.remote_addr -= 1;
  CHECK_EQ(traffic.post(traffic.connect(IBV_QPT_RC).a, trespass, 4), IBV_WC_REM_ACCESS_ERR);
  sniffer.print();
  fflush(stdout);
}
