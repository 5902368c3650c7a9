// Destroyed handles, --uverbs-leaks, --uverbs-history and "monitor uverbs".

#include <rdma/rdma_cma.h>
#include <valgrind/valgrind.h>

#include <thread>

#include "tests/datapath/link.h"
#include "tests/support/raw.h"

namespace datapath {
namespace {

int query_qp_by_handle(const Verbs& verbs, uint32_t handle) {
  ib_uverbs_query_qp_resp response;
  ib_uverbs_query_qp query = {address_of(response), handle, IBV_QP_STATE};
  return send_command(verbs.context->cmd_fd, Route::write,
                      {IB_USER_VERBS_CMD_QUERY_QP, query, response});
}

CASE(command_on_a_destroyed_handle) {
  Verbs verbs;
  ibv_qp* qp = verbs.create_qp();
  const uint32_t handle = qp->handle;
  CHECK_EQ(query_qp_by_handle(verbs, handle), 0);
  verbs.destroy(qp);
  expect_error("uverbs(QUERY_QP.qp_handle) names a destroyed QP", "Verbs::create_qp");
  expect_log("It was destroyed");
  expect_log("Verbs::destroy");
  CHECK_EQ(query_qp_by_handle(verbs, handle), ENOENT);
}

CASE(command_on_a_reused_handle) {
  Verbs verbs;
  verbs.destroy(verbs.create_qp());
  CHECK_EQ(query_qp_by_handle(verbs, verbs.create_qp()->handle), 0);
}

// One thread's new MR often gets the handle that another's unfinished call has just freed.
CASE(handles_reused_across_threads) {
  constexpr int kThreads = 4, kRounds = 15;
  Link link;
  ibv_qp* idle = link.create_qp();
  link.move(idle, IBV_QPS_INIT);
  const auto churn = [&] {
    for (int i = 0; i < kRounds; ++i) {
      char memory[8];
      ibv_mr* mr = ibv_reg_mr(link.pd, memory, sizeof memory, IBV_ACCESS_LOCAL_WRITE);
      CHECK(mr != nullptr);
      sched_yield();
      post_receive(idle, {{address_of(memory), sizeof memory, mr->lkey}});
      CHECK_EQ(ibv_dereg_mr(mr), 0);
    }
  };
  std::jthread threads[kThreads];
  for (std::jthread& thread : threads) thread = std::jthread(churn);
}

CASE(handles_belong_to_their_context) {
  Verbs first, second;
  ibv_qp* qp = first.create_qp();
  const uint32_t handle = qp->handle;
  first.destroy(qp);
  CHECK_EQ(query_qp_by_handle(second, handle), ENOENT);
}

CASE(leaks_lists_what_is_alive) {
  ibv_context* context = open_first_device();
  CHECK_EQ(ibv_dealloc_pd(ibv_alloc_pd(context)), 0);
  CHECK(ibv_create_cq(context, 1, nullptr, ibv_create_comp_channel(context), 0) != nullptr);
  expect_log("RDMA OBJECTS: 2 alive at exit.");
  expect_log("Live CQ ");
  expect_log("Live completion channel ");
  expect_log("ibv_create_cq");
  expect_not_in_log("Live PD");
}

CASE(leaks_lists_an_rdma_cm_id) {
  rdma_event_channel* channel = rdma_create_event_channel();
  rdma_cm_id *kept = nullptr, *destroyed = nullptr;
  CHECK_EQ(rdma_create_id(channel, &destroyed, nullptr, RDMA_PS_TCP), 0);
  CHECK_EQ(rdma_create_id(channel, &kept, nullptr, RDMA_PS_TCP), 0);
  CHECK_EQ(rdma_destroy_id(destroyed), 0);
  expect_log("RDMA OBJECTS: 1 alive at exit.");
  expect_log("Live rdma_cm id");
}

CASE(leaks_has_nothing_after_a_close) {
  ibv_context* context = open_first_device();
  CHECK(ibv_alloc_pd(context) != nullptr);
  CHECK_EQ(ibv_close_device(context), 0);
  expect_log("RDMA OBJECTS: 0 alive at exit.");
}

CASE(live_objects_are_listed_only_on_request) {
  CHECK(ibv_alloc_pd(open_first_device()) != nullptr);
  expect_not_in_log("RDMA OBJECTS");
}

void fail_a_read(Link& link) {
  const Buffer unreadable(link, 8), result(link, 8);
  ibv_sge entry = result.entry();
  post(link.sender, request(IBV_WR_RDMA_READ, &entry, unreadable, 0x51));
  post(link.sender, request(IBV_WR_RDMA_READ, &entry, unreadable, 0x52));
  CHECK_EQ(link.wait_for_completion().status, IBV_WC_REM_ACCESS_ERR);
  CHECK_EQ(link.wait_for_completion().status, IBV_WC_WR_FLUSH_ERR);
}

void expect_history_of_the_failed_read() {
  expect_log("It moved from RESET to INIT\n   at");
  expect_log("It moved from RTR to RTS");
  expect_log("Its first error completion, IBV_WC_REM_ACCESS_ERR (wr_id 0x51,");
  expect_not_in_log("wr_id 0x52");
}

CASE(history_outlives_the_qp) {
  Link link;
  fail_a_read(link);
  link.destroy(link.sender);
  expect_log("QP HISTORY: 1 met an error.");
  expect_history_of_the_failed_read();
  expect_log("It was destroyed");
}

CASE(history_has_async_events) {
  Link link(IBV_QPT_RC, use_shared_queue);
  fail_a_read(link);
  ibv_async_event event = {};
  while (event.element.qp != link.sender || event.event_type != IBV_EVENT_QP_LAST_WQE_REACHED) {
    CHECK_EQ(ibv_get_async_event(link.context, &event), 0);
    ibv_ack_async_event(&event);
  }
  expect_log("Its async event IBV_EVENT_QP_LAST_WQE_REACHED was read");
}

CASE(history_has_a_refused_transition) {
  Verbs verbs;
  ibv_qp* qp = verbs.create_qp();
  Transition step = verbs.transition(qp, IBV_QPS_RTS);
  CHECK_EQ(ibv_modify_qp(qp, &step.attr, step.mask), EINVAL);
  expect_log("The kernel refused to modify it, with EINVAL");
}

CASE(history_leaves_out_healthy_qps) {
  const Link link;
  expect_log("QP HISTORY: 0 met an error.");
  expect_not_in_log("It moved from");
}

CASE(monitor_command_shows_the_history_live) {
  Link link;
  fail_a_read(link);
  VALGRIND_MONITOR_COMMAND("uverbs");
  expect_log("alive now.");
  expect_history_of_the_failed_read();
  expect_not_in_log("It was destroyed");
}

CASE(failed_qps_are_shown_only_on_request) {
  Link link;
  fail_a_read(link);
  expect_not_in_log("QP HISTORY");
}

}  // namespace
}  // namespace datapath
