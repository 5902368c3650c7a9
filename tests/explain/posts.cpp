// Refused posts.

#include <vector>

#include "tests/explain/expect.h"
#include "tests/support/vendor.h"

namespace explain {
namespace {

constexpr const char* kNoSend = "ibv_post_send failed with E";

int try_post(ibv_qp* qp, ibv_send_wr wr) {
  ibv_send_wr* bad = nullptr;
  return ibv_post_send(qp, &wr, &bad);
}

int try_receive(ibv_qp* qp, ibv_srq* srq, std::vector<ibv_sge> entries) {
  ibv_recv_wr wr = {7, nullptr, entries.data(), static_cast<int>(entries.size())};
  ibv_recv_wr* bad = nullptr;
  return srq ? ibv_post_srq_recv(srq, &wr, &bad) : ibv_post_recv(qp, &wr, &bad);
}

// A QP that is its own peer, with what the provider has granted it.
struct Loop : Verbs {
  Loop() {
    ibv_qp_init_attr attr = qp_init_attr();
    qp = ibv_create_qp(pd, &attr);
    CHECK(qp != nullptr);
    cap = attr.cap;
    connect(qp, qp);
    source.fill();
  }
  ~Loop() { ibv_destroy_qp(qp); }

  ibv_qp* qp;
  ibv_qp_cap cap;
  Buffer source{*this, 4096}, target{*this, 4096, kFullAccess};
};

int write_inline(Loop& loop, uint32_t size) {
  ibv_sge entry = loop.source.entry(0, size);
  ibv_send_wr wr = request(IBV_WR_RDMA_WRITE, &entry, loop.target);
  wr.send_flags |= IBV_SEND_INLINE;
  return try_post(loop.qp, wr);
}

CASE(inline_data_past_the_room) {
  Loop loop;
  const uint32_t room = loop.cap.max_inline_data;
  expect_cause(kNoSend, {std::to_string(room + 1) + " bytes of inline data",
                         "cap.max_inline_data is " + std::to_string(room)});
  CHECK(write_inline(loop, room + 1) != 0);
}

CASE(inline_data_that_just_fits_is_silent) {
  expect_not_in_log("RDMA failures");
  Loop loop;
  CHECK_EQ(write_inline(loop, loop.cap.max_inline_data), 0);
  expect_successes(loop, 1);
}

CASE(second_request_with_too_many_entries) {
  expect_cause(kNoSend, {"num_sge is 40", "cap.max_send_sge", "wr_id 0x2b (43)"});
  Loop loop;
  std::vector<ibv_sge> entries(40, loop.source.entry(0, 1));
  ibv_send_wr first = request(IBV_WR_RDMA_WRITE, entries.data(), loop.target, 42), second = first;
  second.wr_id = 43;
  second.num_sge = 40;
  first.next = &second;
  CHECK(try_post(loop.qp, first) != 0);
  expect_successes(loop, 1);
}

CASE(send_queue_is_full) {
  Loop loop;
  expect_cause("ibv_post_send failed with ENOMEM",
               {"The queue is full", "cap.max_send_wr is " + std::to_string(loop.cap.max_send_wr)});
  expect_not_in_log("IBV_SEND_SIGNALED");
  // With no receive posted, none of them ends.
  ibv_sge entry = loop.source.entry(0, 1);
  while (try_post(loop.qp, request(IBV_WR_SEND, &entry)) == 0) {
  }
}

CASE(receive_queue_is_full) {
  expect_cause("ibv_post_recv failed with ENOMEM", {"The queue is full", "cap.max_recv_wr"});
  const Loop loop;
  while (try_receive(loop.qp, nullptr, {loop.target.entry()}) == 0) {
  }
}

CASE(receive_with_too_many_entries) {
  expect_cause("ibv_post_recv failed with E", {"num_sge is 40", "cap.max_recv_sge"});
  const Loop loop;
  CHECK(try_receive(loop.qp, nullptr, std::vector(40, loop.target.entry(0, 1))) != 0);
}

CASE(shared_queue_is_full) {
  expect_cause("ibv_post_srq_recv failed", {"The queue is full", "the SRQ's max_wr"});
  const Loop loop;
  ibv_srq* srq = create_srq(loop, 4);
  while (try_receive(nullptr, srq, {loop.target.entry()}) == 0) {
  }
  ibv_destroy_srq(srq);
}

CASE(send_before_rts) {
  skip_if_any_state_takes_posts();
  expect_cause(on_mlx5() ? "ibv_post_send failed with ENOMEM" : "ibv_post_send failed with EINVAL",
               {"state INIT"});
  expect_log("RDMA failures: 1 (");
  Verbs verbs;
  ibv_qp* qp = verbs.create_qp();
  verbs.move(qp, IBV_QPS_INIT);
  CHECK(try_post(qp, request(IBV_WR_SEND, nullptr, 0)) != 0);
}

CASE(receive_in_reset) {
  skip_if_any_state_takes_posts();
  expect_cause("ibv_post_recv failed with EINVAL", {"state RESET"});
  Verbs verbs;
  CHECK(try_receive(verbs.create_qp(), nullptr, {}) != 0);
}

CASE(send_to_drain_a_qp_that_never_reached_rts) {
  if (!on_mlx5()) skip("the request would be flushed");
  skip_if_any_state_takes_posts();
  expect_cause("ibv_post_send failed with ENOMEM", {"went to ERR before RTS"});
  const Loop loop;
  for (const ibv_qp_state state : {IBV_QPS_RESET, IBV_QPS_INIT, IBV_QPS_ERR})
    loop.move(loop.qp, state);
  CHECK(try_post(loop.qp, request(IBV_WR_SEND, nullptr, 0)) != 0);
}

CASE(full_queue_in_err_is_not_blamed_on_the_state) {
  if (!on_mlx5()) skip("only there do both give ENOMEM");
  expect_cause("ibv_post_send failed with ENOMEM", {"The queue is full"});
  expect_not_in_log("RTS");
  const Loop loop;
  loop.move(loop.qp, IBV_QPS_ERR);
  while (try_post(loop.qp, request(IBV_WR_SEND, nullptr, 0)) == 0) {
  }
}

CASE(builder_with_too_much_inline_data) {
  if (on_mlx4()) skip("mlx4 has no ibv_wr_* functions");
  expect_cause("ibv_wr_complete failed", {"600 bytes of inline data"});
  const Verbs verbs;
  ibv_qp_init_attr_ex attr = {.send_cq = verbs.cq,
                              .recv_cq = verbs.cq,
                              .cap = {4, 4, 1, 1, 16},
                              .qp_type = IBV_QPT_RC,
                              .comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
                              .pd = verbs.pd,
                              .send_ops_flags = IBV_QP_EX_WITH_SEND};
  ibv_qp* qp = ibv_create_qp_ex(verbs.context, &attr);
  verbs.connect(qp, qp);
  ibv_qp_ex* builder = ibv_qp_to_qp_ex(qp);
  char message[600] = {};
  ibv_wr_start(builder);
  builder->wr_id = builder->wr_flags = 0;
  ibv_wr_send(builder);
  ibv_wr_set_inline_data(builder, message, sizeof message);
  CHECK(ibv_wr_complete(builder) != 0);
  ibv_destroy_qp(qp);
}

}  // namespace
}  // namespace explain
