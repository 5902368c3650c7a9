// Queues that vendors' own functions make, raw packet queues, WQs, XRC and ibv_wr_flush.
#include <random>

#include "tests/providers/data_path/adapters.h"
#include "tests/support/raw.h"

using namespace providers;

namespace {

constexpr const char* kFreed = "Freeing of the buffer";

CASE(a_cq_and_a_qp_from_mlx5dv_are_followed) {
  Mlx5 adapter;
  const ibv_cq_init_attr_ex wanted = {.cqe = 16};
  ibv_cq_ex* cq =
      mlx5dv_create_cq(adapter.context, const_cast<ibv_cq_init_attr_ex*>(&wanted), nullptr);
  CHECK_EQ(wanted.wc_flags, 0);
  adapter.cq = ibv_cq_ex_to_cq(cq);
  ibv_qp_init_attr_ex attributes = adapter.qp_attributes(IBV_QPT_RC);
  attributes.comp_mask |= IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;
  attributes.send_ops_flags = IBV_QP_EX_WITH_SEND;
  mlx5dv_qp_init_attr own = {};
  ibv_qp* qp = made_ready(mlx5dv_create_qp(adapter.context, &attributes, &own));
  const Buffer buffer = adapter.buffer();
  receive(qp, 1, buffer.entry());
  adapter.complete({.number = qp->qp_num, .length = 10});
  CHECK_EQ(poll_extended(cq), 1);
  CHECK_EQ(buffer.shadow(), "10 defined, 54 undefined");

  ibv_qp_ex* builder = ibv_qp_to_qp_ex(qp);
  ibv_wr_start(builder);
  builder->wr_id = builder->wr_flags = 0;
  ibv_wr_send(builder);
  ibv_wr_set_sge(builder, buffer.mr->lkey, buffer.bytes.address(), 11);
  CHECK_EQ(ibv_wr_complete(builder), 0);
  expect_report("ibv_wr_complete(payload)", "offset 10");
}

void receive_in_reverse(Mlx5& adapter, ibv_qp* qp) {
  // An older provider takes no notice of which request a completion names.
  needs_newer_library();
  const Buffer buffers[] = {adapter.buffer(), adapter.buffer(), adapter.buffer()};
  for (uint16_t i = 0; i < 3; ++i) receive(qp, i, buffers[i].entry());
  for (uint16_t i = 3; i-- > 0;) {
    CHECK(is_undefined(buffers[i].bytes));
    adapter.complete({.request = i, .number = qp->qp_num});
    CHECK_EQ(adapter.poll().wr_id, i);
    CHECK(is_defined(buffers[i].bytes));
  }
}

CASE(warned_of_receives_out_of_order_that_are_still_defined) {
  Mlx5 adapter;
  receive_in_reverse(adapter, adapter.qp(IBV_QPT_RC));
  expect_log("out of order");
}

// The provider sends this for MLX5DV_QP_CREATE_OOO_DP, if the firmware has it.
CASE(a_qp_that_asked_for_it_receives_out_of_order) {
  Mlx5 adapter;
  ibv_qp* qp = adapter.qp(IBV_QPT_RC);
  const ib_uverbs_ex_modify_qp request = {.base = {.qp_handle = qp->handle}};
  const uint32_t out_of_order[4] = {/* MLX5_IB_MODIFY_QP_OOO_DP */ 1};
  CHECK_EQ(send_command(adapter.context->cmd_fd, Route::invoke_write,
                        {kExtended | IB_USER_VERBS_EX_CMD_MODIFY_QP, request, {}, out_of_order},
                        RDMA_DRIVER_MLX5),
           0);
  receive_in_reverse(adapter, qp);
}

CASE(a_raw_packet_is_received_whatever_its_flow_tag) {
  Mlx5 adapter("mlx5_roce");
  ibv_qp* raw = adapter.qp(IBV_QPT_RAW_PACKET);
  ibv_qp* connected = adapter.qp(IBV_QPT_RC);
  const Buffer waiting = adapter.buffer();
  receive(connected, 9, waiting.entry());
  for (uint16_t i = 0; const uint32_t tag : {0U, 0xabcdU, connected->qp_num, raw->qp_num}) {
    const Buffer buffer = adapter.buffer();
    receive(raw, i, buffer.entry());
    adapter.complete({.request = i++, .number = tag, .length = 60});
    adapter.poll();
    CHECK_EQ(buffer.shadow(), "60 defined, 4 undefined");
    free(buffer.bytes.data);
  }
  CHECK(is_undefined(waiting.bytes));
  adapter.complete({.queue = 1, .number = connected->qp_num, .length = 1});
  adapter.poll();
  CHECK_EQ(waiting.shadow(), "1 defined, 63 undefined");
}

CASE(raw_queues_of_one_cq_are_told_apart_by_wr_id) {
  Mlx5 adapter("mlx5_roce");
  const Buffer first = adapter.buffer(), second = adapter.buffer();
  receive(adapter.qp(IBV_QPT_RAW_PACKET), 1, first.entry());
  receive(adapter.qp(IBV_QPT_RAW_PACKET), 2, second.entry());
  adapter.complete({.queue = 1, .length = 60});
  adapter.poll();
  CHECK(is_undefined(first.bytes));
  CHECK_EQ(second.shadow(), "60 defined, 4 undefined");
}

CASE(raw_queues_with_equal_wr_ids_raise_no_alarm) {
  Mlx5 adapter("mlx5_roce");
  std::vector<Buffer> buffers[2];
  for (std::vector<Buffer>& own : buffers) {
    ibv_qp* qp = adapter.qp(IBV_QPT_RAW_PACKET);
    for (int i = 0; i < 3; ++i) receive(qp, i, own.emplace_back(adapter.buffer()).entry());
  }
  for (const uint32_t queue : {1, 0}) {
    for (uint16_t i = 0; i < 3; ++i) {
      adapter.complete({.queue = queue, .request = i, .length = queue ? 8 : kSize});
      adapter.poll();
      CHECK(is_defined(buffers[queue][i].bytes.first(queue ? 8 : kSize)));
      free(buffers[queue][i].bytes.data);
    }
  }
}

CASE(a_raw_queue_may_post_an_ambiguous_wr_id_again) {
  Mlx5 adapter("mlx5_roce");
  receive(adapter.qp(IBV_QPT_RAW_PACKET), 0, adapter.buffer().entry());
  ibv_qp* busy = adapter.qp(IBV_QPT_RAW_PACKET);
  for (uint16_t i = 0; i < 4; ++i) {
    const Buffer buffer = adapter.buffer();
    receive(busy, 0, buffer.entry());
    adapter.complete({.queue = 1, .request = i});
    adapter.poll();
    CHECK(is_defined(buffer.bytes));
    free(buffer.bytes.data);
  }
}

CASE(raw_queues_of_unequal_depths_leave_no_packet_undefined) {
  Mlx5 adapter("mlx5_roce");
  struct Ring {
    ibv_qp* qp;
    std::vector<Buffer> slots;
    uint16_t taken = 0;
  } rings[2];
  for (size_t depth = 2; Ring & ring : rings) {
    ring.qp = adapter.qp(IBV_QPT_RAW_PACKET);
    while (ring.slots.size() < depth) {
      const uint64_t slot = ring.slots.size();
      receive(ring.qp, slot, ring.slots.emplace_back(adapter.buffer()).entry());
    }
    depth *= 2;
  }
  std::minstd_rand random;
  for (int packet = 0; packet < 60; ++packet) {
    const uint32_t queue = random() % 2, length = random() % 2 ? 8 : 60;
    Ring& ring = rings[queue];
    adapter.complete({.queue = queue, .request = ring.taken++, .length = length});
    const uint64_t slot = adapter.poll().wr_id;
    CHECK(is_defined(ring.slots[slot].bytes.first(length)));
    ring.slots[slot] = adapter.buffer();
    receive(ring.qp, slot, ring.slots[slot].entry());
  }
}

CASE(a_flush_is_of_the_queue_that_has_stopped) {
  Mlx5 adapter("mlx5_roce");
  const Buffer running = adapter.buffer(), flushed = adapter.buffer();
  receive(adapter.qp(IBV_QPT_RAW_PACKET), 0, running.entry());
  ibv_qp* stopped = adapter.qp(IBV_QPT_RAW_PACKET);
  receive(stopped, 0, flushed.entry());
  ibv_qp_attr change = {.qp_state = IBV_QPS_ERR};
  CHECK_EQ(ibv_modify_qp(stopped, &change, IBV_QP_STATE), 0);
  adapter.complete(
      {.queue = 1, .opcode = MLX5_CQE_RESP_ERR, .syndrome = MLX5_CQE_SYNDROME_WR_FLUSH_ERR});
  adapter.poll();
  adapter.complete({.length = 60});
  adapter.poll();
  CHECK_EQ(running.shadow(), "60 defined, 4 undefined");
  CHECK(is_undefined(flushed.bytes));
}

CASE(a_raw_queues_mr_may_go_before_it) {
  const Mlx5 adapter("mlx5_roce");
  const Buffer buffer = adapter.buffer();
  ibv_qp* qp = adapter.qp(IBV_QPT_RAW_PACKET);
  receive(qp, 1, buffer.entry());
  CHECK_EQ(ibv_dereg_mr(buffer.mr), 0);
  CHECK_EQ(ibv_destroy_qp(qp), 0);
}

CASE(a_dc_target_receives_in_its_own_srq) {
  Mlx5 adapter;
  const Buffer buffers[] = {adapter.buffer(), adapter.buffer()};
  ibv_qp* target = nullptr;
  for (const Buffer& buffer : buffers) {
    ibv_srq_init_attr shape = {.attr = {16, 1}};
    ibv_qp_init_attr_ex attributes = adapter.qp_attributes(IBV_QPT_DRIVER);
    attributes.srq = ibv_create_srq(adapter.pd, &shape);
    mlx5dv_qp_init_attr own = {.comp_mask = MLX5DV_QP_INIT_ATTR_MASK_DC,
                               .dc_init_attr = {MLX5DV_DCTYPE_DCT}};
    target = mlx5dv_create_qp(adapter.context, &attributes, &own);
    CHECK(target && target->qp_num == 0);
    for (const ibv_qp_state state : {IBV_QPS_INIT, IBV_QPS_RTR}) {
      ibv_qp_attr change = {.qp_state = state};
      CHECK_EQ(ibv_modify_qp(target, &change, IBV_QP_STATE), 0);
    }
    ibv_sge entry = buffer.entry();
    ibv_recv_wr request = {1, nullptr, &entry, 1}, *bad = nullptr;
    CHECK_EQ(ibv_post_srq_recv(attributes.srq, &request, &bad), 0);
  }
  adapter.complete({.queue = 1, .number = target->qp_num});
  adapter.poll();
  CHECK(is_undefined(buffers[0].bytes));
  CHECK(is_defined(buffers[1].bytes));
}

struct WorkQueue {
  explicit WorkQueue(const Adapter& adapter, bool by_mlx5dv = false) {
    ibv_wq_init_attr wanted = {.max_wr = 2, .max_sge = 1, .pd = adapter.pd, .cq = adapter.cq};
    wq = by_mlx5dv ? mlx5dv_create_wq(adapter.context, &wanted, nullptr)
                   : ibv_create_wq(adapter.context, &wanted);
    CHECK(wq);
  }

  void move(ibv_wq_state state) const {
    ibv_wq_attr change = {.attr_mask = IBV_WQ_ATTR_STATE, .wq_state = state};
    CHECK_EQ(ibv_modify_wq(wq, &change), 0);
  }

  int receive(uint64_t wr_id, ibv_sge entry) const {
    ibv_recv_wr request = {wr_id, nullptr, &entry, 1}, *bad = nullptr;
    return ibv_post_wq_recv(wq, &request, &bad);
  }

  ibv_wq* wq;
};

CASES(work_queues) {
  for (const bool by_mlx5dv : {false, true}) {
    add_case(std::string("a_wq_receives_") + (by_mlx5dv ? "from_mlx5dv" : "from_verbs"),
             [by_mlx5dv] {
               Mlx5 adapter("mlx5_roce");
               const WorkQueue queue(adapter, by_mlx5dv);
               const Buffer buffer = adapter.buffer();
               queue.move(IBV_WQS_RDY);
               CHECK_EQ(queue.receive(1, buffer.entry()), 0);
               adapter.complete({.length = 60});
               CHECK_EQ(adapter.poll().wr_id, 1);
               CHECK_EQ(buffer.shadow(), "60 defined, 4 undefined");
               free(buffer.bytes.data);
             });
  }
}

CASE(a_wqs_entries_are_checked) {
  const Mlx5 adapter("mlx5_roce");
  ibv_sge entry = adapter.buffer().entry();
  ++entry.length;
  CHECK_EQ(WorkQueue(adapter).receive(1, entry), 0);
  expect_error("ibv_post_wq_recv(sg_list.addr) points outside its MR");
}

CASE(a_running_wqs_buffer_must_not_be_freed) {
  const Mlx5 adapter("mlx5_roce");
  const WorkQueue queue(adapter);
  const Buffer buffer = adapter.buffer();
  queue.move(IBV_WQS_RDY);
  CHECK_EQ(queue.receive(1, buffer.entry()), 0);
  free(buffer.bytes.data);
  expect_error(kFreed, "was posted to WQ");
}

CASE(a_wqs_buffer_is_free_once_refused_stopped_or_destroyed) {
  const Mlx5 adapter("mlx5_roce");
  for (const bool destroyed : {false, true}) {
    const WorkQueue queue(adapter);
    const Buffer buffer = adapter.buffer(), refused = adapter.buffer();
    queue.move(IBV_WQS_RDY);
    while (queue.receive(1, buffer.entry()) == 0) continue;
    CHECK_EQ(queue.receive(2, refused.entry()), ENOMEM);
    free(refused.bytes.data);
    if (destroyed) {
      CHECK_EQ(ibv_destroy_wq(queue.wq), 0);
    } else {
      queue.move(IBV_WQS_ERR);
    }
    free(buffer.bytes.data);
  }
}

CASE(mlx5_drops_what_a_wq_was_given_before_it_was_ready) {
  const Mlx5 adapter("mlx5_roce");
  const WorkQueue queue(adapter);
  const Buffer buffer = adapter.buffer();
  CHECK_EQ(queue.receive(1, buffer.entry()), 0);
  queue.move(IBV_WQS_RDY);
  free(buffer.bytes.data);
}

CASE(a_wqs_failed_receive_defines_nothing) {
  Mlx5 adapter("mlx5_roce");
  const WorkQueue queue(adapter);
  const Buffer buffer = adapter.buffer();
  queue.move(IBV_WQS_RDY);
  CHECK_EQ(queue.receive(1, buffer.entry()), 0);
  adapter.complete({.opcode = MLX5_CQE_RESP_ERR, .syndrome = MLX5_CQE_SYNDROME_WR_FLUSH_ERR});
  CHECK_EQ(adapter.poll().status, IBV_WC_WR_FLUSH_ERR);
  CHECK(is_undefined(buffer.bytes));
  free(buffer.bytes.data);
}

void post_to_xrc_without_srqn(ibv_wr_opcode opcode) {
  const Mlx5 adapter;
  ibv_send_wr request = {.opcode = opcode}, *bad = nullptr;
  poison(request.qp_type);
  CHECK_EQ(ibv_post_send(adapter.qp(IBV_QPT_XRC_SEND), &request, &bad), 0);
}

CASE(xrc_needs_no_srq_number_for_a_local_operation) {
  post_to_xrc_without_srqn(IBV_WR_LOCAL_INV);
}

CASE(xrc_needs_an_srq_number_for_a_send) {
  post_to_xrc_without_srqn(IBV_WR_SEND);
  expect_report("ibv_post_send(qp_type.xrc.remote_srqn)");
}

// Older headers have neither the flag nor the member.
void flush(const uint8_t& level) {
  needs_newer_library();
  const Adapter adapter("rxe");
  ibv_qp_init_attr_ex attributes = adapter.qp_attributes(IBV_QPT_RC);
  attributes.comp_mask |= IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;
  attributes.send_ops_flags = 1 << 11;
  ibv_qp_ex* builder = ibv_qp_to_qp_ex(made_ready(ibv_create_qp_ex(adapter.context, &attributes)));
  using Flush = void (*)(ibv_qp_ex*, uint32_t, uint64_t, size_t, uint8_t, uint8_t);
  const Flush wr_flush = reinterpret_cast<Flush*>(&builder->wr_abort)[2];
  ibv_wr_start(builder);
  builder->wr_id = builder->wr_flags = 0;
  wr_flush(builder, 1, 0x1000, kSize, 1, level);
  CHECK_EQ(ibv_wr_complete(builder), 0);
}

CASE(a_flush_is_silent) {
  flush(0);
}

CASE(a_flush_needs_its_arguments) {
  uint8_t level = 0;
  poison(level);
  flush(level);
  expect_error("ibv_wr_flush(level) contains uninitialised");
}

}  // namespace
