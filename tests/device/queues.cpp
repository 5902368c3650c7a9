// Completion queues, their events, and shared receive queues.
#include <infiniband/mlx4dv.h>

#include "tests/device/rig.h"

namespace device {
namespace {

// A rig whose receives complete on a CQ of its own choosing.
struct CqRig : Rig {
  explicit CqRig(int entries = 15) : channel(ibv_create_comp_channel(context)) {
    CHECK(channel != nullptr);
    use(create_cq(entries, channel));
  }
  void use(ibv_cq* queue) {
    receive_cq = queue;
    open(init_attr());
  }

  void arm(bool solicited_only = false) const {
    CHECK_EQ(ibv_req_notify_cq(receive_cq, solicited_only), 0);
  }
  bool notified() const { return is_readable(context, channel->fd); }
  ibv_cq* take_notice() const {
    ibv_cq* queue = nullptr;
    void* cookie = nullptr;
    CHECK_EQ(ibv_get_cq_event(channel, &queue, &cookie), 0);
    ibv_ack_cq_events(queue, 1);
    return queue;
  }

  ibv_comp_channel* channel;
};

CASE(an_armed_cq_notifies_once) {
  const CqRig rig;
  for (int round = 0; round < 9; ++round) {
    rig.deliver();
    take(rig.receive_cq);
    rig.arm();
    CHECK(!rig.notified());
    rig.deliver();
    rig.deliver();
    CHECK(rig.take_notice() == rig.receive_cq && !rig.notified());
    take(rig.receive_cq);
    take(rig.receive_cq);
  }
}

CASE(arming_announces_what_is_already_there) {
  const CqRig rig;
  rig.deliver();
  CHECK(!rig.notified());
  rig.arm();
  CHECK(rig.take_notice() == rig.receive_cq);
}

// The device hears a doorbell late, by which time a program that arms and then polls has polled.
CASE(arming_does_not_announce_what_was_polled_since) {
  constexpr uint32_t kFirstArming = 1 << 28 | 2 << 24;
  constexpr size_t kDoorbell = 0x20 / sizeof(uint32_t);
  const CqRig rig;
  mlx4dv_cq layout = {.comp_mask = MLX4DV_CQ_MASK_UAR};
  mlx4dv_obj object = {.cq = {rig.receive_cq, &layout}};
  CHECK_EQ(mlx4dv_init_obj(&object, MLX4DV_OBJ_CQ), 0);
  rig.deliver();
  CHECK(!rig.notified());
  *layout.arm_db = htobe32(kFirstArming);
  take(rig.receive_cq);
  static_cast<uint32_t*>(layout.cq_uar)[kDoorbell] = htobe32(kFirstArming | layout.cqn);
  CHECK(!rig.notified());
  rig.deliver();
  CHECK(rig.notified());
}

CASE(solicited_events) {
  const CqRig rig;
  rig.arm(true);
  rig.deliver();
  CHECK(!rig.notified());
  rig.deliver(0, IBV_SEND_SOLICITED);
  rig.take_notice();
  take(rig.receive_cq);
  take(rig.receive_cq);

  rig.arm(true);
  post_receive(rig.b, rig.target.entry(8));
  CHECK(!rig.notified());
  rig.move(rig.b, IBV_QPS_ERR);
  rig.take_notice();
  take(rig.receive_cq, IBV_WC_WR_FLUSH_ERR);
}

// More than a pipe takes at first, and armed through one doorbell word.
CASE(many_cqs_share_a_channel) {
  constexpr int kCqs = 300;
  CqRig rig;
  ibv_cq* queues[kCqs];
  for (ibv_cq*& queue : queues) {
    ibv_qp_init_attr attr = rig.init_attr();
    attr.send_cq = queue = rig.create_cq(1, rig.channel);
    ibv_qp* qp = rig.create_qp(attr);
    rig.move(qp, IBV_QPS_INIT);
    rig.move(qp, IBV_QPS_ERR);
    Request(IBV_WR_SEND).post(qp);
  }
  CHECK(!rig.notified());
  for (ibv_cq* queue : queues) CHECK_EQ(ibv_req_notify_cq(queue, 0), 0);
  CHECK(rig.notified());
  for (int count = 0; count < kCqs; ++count) rig.take_notice();
  for (const ibv_cq* queue : queues) CHECK_EQ(queue->comp_events_completed, 1);
  CHECK(!rig.notified());
}

CASE(destroying_a_cq_withdraws_only_its_unread_events) {
  CqRig rig;
  rig.arm();
  rig.deliver();
  ibv_cq* first = rig.receive_cq;
  const QpPair first_pair = {rig.a, rig.b};
  rig.use(rig.create_cq(15, rig.channel));
  rig.arm();
  rig.deliver();
  CHECK_EQ(ibv_destroy_cq(first), EBUSY);
  rig.destroy(first_pair.a);
  rig.destroy(first_pair.b);
  CHECK_EQ(ibv_destroy_cq(first), 0);
  CHECK(rig.take_notice() == rig.receive_cq && !rig.notified());
}

// From every position in two laps of the ring, with every number of entries outstanding.
void resize_keeps_entries(int from, int to) {
  constexpr int kSmall = 3;
  const CqRig rig(from);
  int sent = 0, taken = 0;
  for (int round = 0; round < 40; ++round) {
    while (sent - taken < round % (kSmall + 1)) rig.deliver(sent++);
    CHECK_EQ(ibv_resize_cq(rig.receive_cq, to), 0);
    CHECK_EQ(rig.receive_cq->cqe, to);
    while (sent - taken < to && round % 3 == 0) rig.deliver(sent++);
    while (taken < sent) CHECK_EQ(take(rig.receive_cq).wr_id, taken++);
    CHECK(is_empty(rig.receive_cq));
    CHECK_EQ(ibv_resize_cq(rig.receive_cq, from), 0);
  }
  CHECK(!rig.has_event());
}

CASE(a_cq_grows_with_entries_outstanding) {
  resize_keeps_entries(3, 15);
}

CASE(a_cq_shrinks_with_entries_outstanding) {
  resize_keeps_entries(15, 3);
}

CASE(a_cq_does_not_shrink_below_its_entries) {
  const CqRig rig;
  for (int id = 0; id < 4; ++id) rig.deliver(id);
  CHECK_EQ(ibv_resize_cq(rig.receive_cq, 3), EINVAL);
  for (int id = 0; id < 4; ++id) CHECK_EQ(take(rig.receive_cq).wr_id, id);
}

CASE(a_cq_stays_armed_through_a_resize) {
  const CqRig rig;
  rig.arm();
  CHECK_EQ(ibv_resize_cq(rig.receive_cq, 100), 0);
  CHECK(!rig.notified());
  rig.deliver();
  rig.take_notice();
  CHECK_EQ(ibv_resize_cq(rig.receive_cq, 7), 0);
  take(rig.receive_cq);
  rig.arm();
  CHECK(!rig.notified());
}

CASE(cq_overrun) {
  const CqRig rig(3);
  for (int id = 0; id <= rig.receive_cq->cqe; ++id) rig.deliver(id);
  CHECK(!rig.has_event());
  post_receive(rig.b, rig.target.entry(8));
  rig.request(IBV_WR_SEND).post(rig.a);
  take_event(rig.context, IBV_EVENT_CQ_ERR, rig.receive_cq);
  take_event(rig.context, IBV_EVENT_QP_FATAL, rig.b);
  CHECK_EQ(state_of(rig.b), IBV_QPS_ERR);
  for (int id = 0; id <= rig.receive_cq->cqe; ++id) CHECK_EQ(take(rig.receive_cq).wr_id, id);
  CHECK(is_empty(rig.receive_cq));
}

CASE(extended_cq) {
  CqRig rig;
  ibv_cq_init_attr_ex attr = {.cqe = 15};
  attr.wc_flags = IBV_WC_EX_WITH_BYTE_LEN | IBV_WC_EX_WITH_IMM | IBV_WC_EX_WITH_QP_NUM |
                  IBV_WC_EX_WITH_COMPLETION_TIMESTAMP;
  ibv_cq_ex* queue = ibv_create_cq_ex(rig.context, &attr);
  CHECK(queue != nullptr);
  rig.use(ibv_cq_ex_to_cq(queue));
  for (int id = 1; id <= 3; ++id) {
    post_receive(rig.b, rig.target.entry(8), id);
    rig.run(rig.request(IBV_WR_SEND_WITH_IMM, id).immediate(10 * id));
  }

  ibv_poll_cq_attr poll = {};
  uint64_t previous_time = 0;
  for (int id = 1; id <= 3; ++id) {
    CHECK_EQ(id == 1 ? ibv_start_poll(queue, &poll) : ibv_next_poll(queue), 0);
    CHECK_EQ(queue->status, IBV_WC_SUCCESS);
    CHECK_EQ(queue->wr_id, id);
    CHECK_EQ(ibv_wc_read_opcode(queue), IBV_WC_RECV);
    CHECK_EQ(ibv_wc_read_byte_len(queue), id);
    CHECK_EQ(ibv_wc_read_imm_data(queue), 10 * id);
    CHECK_EQ(ibv_wc_read_qp_num(queue), rig.b->qp_num);
    CHECK(ibv_wc_read_completion_ts(queue) > previous_time);
    previous_time = ibv_wc_read_completion_ts(queue);
  }
  CHECK_EQ(ibv_next_poll(queue), ENOENT);
  ibv_end_poll(queue);
}

struct SrqRig : Rig {
  explicit SrqRig(ibv_qp_type type = IBV_QPT_RC, uint32_t segments = 1)
      : srq(create_srq(7, segments)) {
    add_pair(type);
  }
  void add_pair(ibv_qp_type type = IBV_QPT_RC) {
    ibv_qp_init_attr attr = init_attr(type);
    attr.srq = srq;
    open(attr);
  }
  int set_limit(uint32_t limit) const {
    ibv_srq_attr attr = {0, 0, limit};
    return ibv_modify_srq(srq, &attr, IBV_SRQ_LIMIT);
  }
  uint32_t limit() const {
    ibv_srq_attr attr = {};
    CHECK_EQ(ibv_query_srq(srq, &attr), 0);
    return attr.srq_limit;
  }

  ibv_srq* srq;
};

CASE(srq_serves_every_transport) {
  SrqRig rig;
  for (int id = 0; id < 3; ++id) post_receive(rig.b, rig.target.entry(kPage), id);
  int id = 0;
  for (const ibv_qp_type type : {IBV_QPT_RC, IBV_QPT_UC, IBV_QPT_UD}) {
    rig.add_pair(type);
    rig.run(rig.request(IBV_WR_SEND));
    const ibv_wc got = take(rig.receive_cq);
    CHECK_EQ(got.wr_id, id++);
    CHECK_EQ(got.qp_num, rig.b->qp_num);
  }
}

// Entries return to the SRQ's list in the order that they are polled.
CASE(srq_entries_are_freed_out_of_order) {
  SrqRig rig;
  const QpPair early = {rig.a, rig.b};
  rig.receive_cq = rig.create_cq(15);
  rig.add_pair();
  for (int round = 0; round < 30; ++round) {
    post_receive(rig.b, rig.target.entry(8, 0), 2L * round);
    post_receive(rig.b, rig.target.entry(8, 8), 2L * round + 1);
    rig.request(IBV_WR_SEND).post(early.a);
    take(rig.cq);
    rig.run(Request(IBV_WR_SEND, rig.source.entry(8, 8)));
    CHECK_EQ(take(rig.receive_cq).wr_id, 2 * round + 1);
    CHECK_EQ(take(early.b->recv_cq).wr_id, 2 * round);
    CHECK(rig.target.holds(16));
    memset(rig.target.data, 0, 16);
  }
}

CASE(srq_scatters) {
  constexpr int kSegments = 31;
  const SrqRig rig(IBV_QPT_RC, kSegments);
  ibv_sge pieces[kSegments];
  for (int index = 0; index < kSegments; ++index) pieces[index] = rig.target.entry(3, 3L * index);
  post_receive(rig.b, pieces, kSegments);
  rig.run(rig.request(IBV_WR_SEND, 3L * kSegments));
  CHECK(rig.target.holds(3L * kSegments));
}

CASE(an_empty_srq_is_not_ready) {
  const SrqRig rig;
  rig.request(IBV_WR_SEND).post(rig.a);
  CHECK(is_empty(rig.cq));
  post_receive(rig.b, rig.target.entry(8));
  take(rig.cq);
}

CASE(srq_limit_event) {
  const SrqRig rig;
  for (int id = 0; id < 5; ++id) post_receive(rig.b, rig.target.entry(8));
  CHECK_EQ(rig.set_limit(8), EINVAL);
  CHECK_EQ(rig.set_limit(3), 0);
  rig.run(rig.request(IBV_WR_SEND));
  rig.run(rig.request(IBV_WR_SEND));
  CHECK(!rig.has_event() && rig.limit() == 3);
  rig.run(rig.request(IBV_WR_SEND));
  take_event(rig.context, IBV_EVENT_SRQ_LIMIT_REACHED, rig.srq);
  rig.run(rig.request(IBV_WR_SEND));
  CHECK(!rig.has_event() && rig.limit() == 0);
}

CASE(a_failed_qp_leaves_the_srq_to_others) {
  SrqRig rig;
  post_receive(rig.b, rig.target.entry(8), 1);
  rig.move(rig.b, IBV_QPS_ERR);
  take_event(rig.context, IBV_EVENT_QP_LAST_WQE_REACHED, rig.b);
  CHECK(is_empty(rig.receive_cq));
  rig.add_pair();
  rig.run(rig.request(IBV_WR_SEND));
  CHECK_EQ(take(rig.receive_cq).wr_id, 1);
}

// Programs take this event as leave to destroy the QP once its CQ is empty.
CASE(last_wqe_event_follows_the_last_completion) {
  const SrqRig rig;
  for (int round = 0; round < 50; ++round) {
    post_receive(rig.b, rig.target.entry(1));
    rig.request(IBV_WR_SEND).post(rig.a);
    take_event(rig.context, IBV_EVENT_QP_LAST_WQE_REACHED, rig.b);
    ibv_wc got = {};
    CHECK_EQ(ibv_poll_cq(rig.receive_cq, 1, &got), 1);
    take(rig.cq, IBV_WC_REM_INV_REQ_ERR);
    take_event(rig.context, IBV_EVENT_QP_LAST_WQE_REACHED, rig.a);
    rig.reconnect();
  }
}

CASE(srq_entries_use_the_srqs_pd) {
  Rig rig;
  ibv_pd* own_pd = ibv_alloc_pd(rig.context);
  ibv_srq_init_attr srq_attr = {nullptr, {7, 1, 0}};
  ibv_qp_init_attr attr = rig.init_attr();
  attr.srq = ibv_create_srq(own_pd, &srq_attr);
  CHECK(attr.srq != nullptr);
  rig.open(attr);
  post_receive(rig.b, Region(own_pd, 8).entry(8));
  rig.run(rig.request(IBV_WR_SEND));
  post_receive(rig.b, rig.target.entry(8));
  rig.run(rig.request(IBV_WR_SEND), IBV_WC_REM_OP_ERR);
}

}  // namespace
}  // namespace device
