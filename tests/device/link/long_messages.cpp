// Messages that take the device many turns, and what can happen between two of them.
#include <sys/mman.h>

#include "tests/device/link/two_ports.h"

namespace device {
namespace {

// Longer than what a requester sends without an acknowledgement.
constexpr size_t kLong = 3 << 20;

struct LongMessage : TwoPorts {
  explicit LongMessage(ibv_qp_type type = IBV_QPT_RC, uint8_t timeout = kPatient,
                       bool shared = false)
      : TwoPorts(type, timeout, shared) {
    for (size_t index = 0; index < kLong / 8; ++index) from.word(index) = index + 1;
  }

  Request whole(ibv_wr_opcode opcode) const {
    const bool reads = opcode == IBV_WR_RDMA_READ;
    const Region& own = reads ? to : from;
    return Request(opcode, own.entry(1001))
        .add(own.entry(kLong - 1001, 1001))
        .at(reads ? from : to);
  }
  // Leaves it partly sent, until release().
  void begin(ibv_wr_opcode opcode) const {
    post_receive(b, to.entry(kLong), 1);
    hold_answers();
    whole(opcode).post(a);
    CHECK(is_empty(cq) && is_empty(receive_cq) && !has_ended());
    CHECK(opcode == IBV_WR_RDMA_READ || to.word() != 0);
  }
  bool has_ended() const { return to.word(kLong / 8 - 1) != 0; }
  bool has_arrived() const { return memcmp(from.data, to.data, kLong) == 0; }

  Region from{pd, kLong}, to{pd, kLong};
};

// Both wait behind a fence, and so are let go at the same moment, the long one first.
CASE(long_message_holds_up_no_other) {
  LongMessage rig;
  ibv_qp* other = rig.create_qp();
  rig.join(other, rig.create_qp());
  for (const ibv_wr_opcode opcode : {IBV_WR_RDMA_WRITE, IBV_WR_RDMA_READ}) {
    hold_answers();
    rig.request(IBV_WR_RDMA_READ).flags(0).post(rig.a);
    rig.whole(opcode).flags(IBV_SEND_SIGNALED | IBV_SEND_FENCE).post(rig.a);
    CHECK(is_empty(rig.cq));
    rig.request(IBV_WR_RDMA_READ).flags(0).post(other);
    rig.request(opcode).flags(IBV_SEND_SIGNALED | IBV_SEND_FENCE).post(other);
    release();
    CHECK_EQ(take(rig.cq).qp_num, other->qp_num);
    CHECK_EQ(take(rig.cq).qp_num, rig.a->qp_num);
  }
}

void carry(const LongMessage& rig, std::initializer_list<ibv_wr_opcode> opcodes) {
  for (const ibv_wr_opcode opcode : opcodes) {
    memset(rig.to.data, 0, kLong);
    const bool is_received = opcode != IBV_WR_RDMA_READ;
    if (is_received) post_receive(rig.b, rig.to.entry(kLong));
    rig.run(rig.whole(opcode));
    if (is_received) CHECK_EQ(take(rig.receive_cq).byte_len, kLong);
    CHECK(rig.has_arrived());
  }
}

CASE(long_messages_arrive_whole) {
  carry(LongMessage(), {IBV_WR_SEND, IBV_WR_RDMA_WRITE_WITH_IMM, IBV_WR_RDMA_READ});
  carry(LongMessage(IBV_QPT_UC), {IBV_WR_SEND, IBV_WR_RDMA_WRITE_WITH_IMM});
}

CASE(long_messages_recover_from_loss) {
  inject("loss 3% seed=1");
  carry(LongMessage(IBV_QPT_RC, kImpatient),
        {IBV_WR_SEND, IBV_WR_RDMA_WRITE_WITH_IMM, IBV_WR_RDMA_READ});
}

// Copying what is under way takes the device far longer than this timeout of 131 us.
CASE(long_messages_on_a_slow_cable_cost_no_retries) {
  inject("delay 10us");
  LongMessage rig;
  rig.adjust = [](ibv_qp_attr& attr) { attr.retry_cnt = 0; };
  rig.join(rig.a, rig.b, kImpatient);
  carry(rig, {IBV_WR_SEND, IBV_WR_RDMA_READ});
}

CASE(long_write_waits_for_its_receive_at_the_end) {
  const LongMessage rig;
  rig.whole(IBV_WR_RDMA_WRITE_WITH_IMM).post(rig.a);
  CHECK(is_empty(rig.cq) && !rig.has_ended());
  post_receive(rig.b, nullptr, 0);
  take(rig.cq);
  CHECK(take(rig.receive_cq).byte_len == kLong && rig.has_arrived());
}

CASE(long_message_meets_a_deregistration) {
  constexpr struct {
    ibv_wr_opcode opcode;
    Region LongMessage::*region;
    ibv_wc_status status;
  } kWays[] = {{IBV_WR_RDMA_WRITE, &LongMessage::from, IBV_WC_LOC_PROT_ERR},
               {IBV_WR_RDMA_WRITE, &LongMessage::to, IBV_WC_REM_ACCESS_ERR},
               {IBV_WR_SEND, &LongMessage::to, IBV_WC_REM_OP_ERR},
               {IBV_WR_RDMA_READ, &LongMessage::from, IBV_WC_REM_ACCESS_ERR},
               {IBV_WR_RDMA_READ, &LongMessage::to, IBV_WC_LOC_PROT_ERR}};
  for (const auto& [opcode, region, status] : kWays) {
    const LongMessage rig;
    rig.begin(opcode);
    CHECK_EQ(ibv_dereg_mr((rig.*region).mr), 0);
    release();
    take(rig.cq, status);
    CHECK(!rig.has_ended());
  }
}

CASE(long_message_meets_unmapped_memory) {
  const LongMessage rig;
  rig.begin(IBV_WR_SEND);
  CHECK_EQ(munmap(rig.from.data, kLong), 0);
  release();
  take(rig.cq, IBV_WC_LOC_PROT_ERR);
  CHECK(is_empty(rig.receive_cq));
  rig.move(rig.b, IBV_QPS_ERR);
  CHECK_EQ(take(rig.receive_cq, IBV_WC_WR_FLUSH_ERR).wr_id, 1);
}

CASE(long_message_is_flushed_at_both_ends) {
  for (const bool shared : {false, true}) {
    const LongMessage rig(IBV_QPT_RC, kPatient, shared);
    rig.begin(IBV_WR_SEND);
    post_receive(rig.b, rig.to.entry(8), 2);
    rig.move(rig.b, IBV_QPS_ERR);
    CHECK_EQ(take(rig.receive_cq, IBV_WC_WR_FLUSH_ERR).wr_id, 1);
    if (!shared) CHECK_EQ(take(rig.receive_cq, IBV_WC_WR_FLUSH_ERR).wr_id, 2);
    rig.move(rig.a, IBV_QPS_ERR);
    take(rig.cq, IBV_WC_WR_FLUSH_ERR);
    release();
    CHECK(is_empty(rig.cq) && is_empty(rig.receive_cq) && !rig.has_ended());
  }
}

CASE(long_message_ends_with_either_qp) {
  for (ibv_qp* Rig::*end : {&Rig::a, &Rig::b}) {
    LongMessage rig;
    rig.begin(IBV_WR_RDMA_READ);
    rig.destroy(rig.*end);
    release();
    CHECK(is_empty(rig.cq) && !rig.has_ended());
  }
}

CASE(long_message_is_forgotten_in_a_reset) {
  const LongMessage rig;
  rig.begin(IBV_WR_SEND);
  rig.join(rig.a, rig.b);
  release();
  rig.deliver(7);
  CHECK_EQ(take(rig.receive_cq).wr_id, 7);
  CHECK(is_empty(rig.cq) && rig.target.holds(8) && !rig.has_ended());
}

}  // namespace
}  // namespace device
