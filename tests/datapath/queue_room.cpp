// CQs that are too small, and send queues that cannot empty.

#include "tests/datapath/link.h"

namespace datapath {
namespace {

constexpr const char* kOverrun = "More completions are due than the CQ can hold";
constexpr const char* kUnsignalled = "Send queue is full of unsignalled requests";

int write_nothing(ibv_qp* qp, unsigned flags) {
  ibv_send_wr wr = request(IBV_WR_RDMA_WRITE, nullptr, 0), *bad = nullptr;
  wr.wr.rdma = {};
  wr.send_flags = flags;
  return ibv_post_send(qp, &wr, &bad);
}

struct SmallCq : Link {
  SmallCq()
      : Link(IBV_QPT_RC, [](ibv_qp_init_attr& attr, Verbs& verbs) {
          attr.send_cq = attr.recv_cq = ibv_create_cq(verbs.context, 3, nullptr, nullptr, 0);
        }) {}

  void write(int count, unsigned flags = IBV_SEND_SIGNALED, ibv_qp* from = nullptr) const {
    for (int i = 0; i < count; ++i) CHECK_EQ(write_nothing(from ? from : sender, flags), 0);
  }

  ibv_cq* small = sender->send_cq;
};

CASE(cq_is_filled_and_polled_in_time) {
  const SmallCq run;
  for (int round = 0; round < 4; ++round) {
    run.write(5, 0);
    run.write(run.small->cqe);
    expect_successes(run, run.small->cqe, run.small);
  }
}

CASE(cq_is_overfilled_by_one) {
  const SmallCq run;
  run.write(run.small->cqe);
  CHECK_EQ(error_count(), 0);
  expect_error(kOverrun, "holds " + std::to_string(run.small->cqe));
  run.write(1);
}

CASE(cq_is_overfilled_after_it_was_found_empty) {
  const SmallCq run;
  ibv_wc completion;
  CHECK_EQ(ibv_poll_cq(run.small, 1, &completion), 0);
  expect_error(kOverrun);
  run.write(run.small->cqe + 1);
}

CASE(cq_is_overfilled_by_two_qps) {
  const SmallCq run;
  run.write(run.small->cqe);
  expect_error(kOverrun);
  run.write(1, IBV_SEND_SIGNALED, run.receiver);
}

CASE(nomisuse_cq_is_overfilled) {
  const SmallCq run;
  run.write(run.small->cqe + 1);
}

// The sends wait for receives, so the program's polls come in time and find nothing.
CASE(cq_is_polled_while_more_are_outstanding_than_it_holds) {
  const SmallCq run;
  ibv_wc completion;
  for (int i = 0; i < 3 * run.small->cqe; ++i) {
    run.send(run.source.entry(0, 8));
    CHECK_EQ(ibv_poll_cq(run.small, 1, &completion), 0);
  }
}

CASE(cq_is_filled_after_it_has_grown) {
  const SmallCq run;
  CHECK_EQ(ibv_resize_cq(run.small, 15), 0);
  run.write(15);
}

CASES(flushes) {
  for (const int extra : {0, 1}) {
    add_case(extra ? "cq_is_overfilled_by_a_flush" : "cq_is_filled_by_a_flush", [=] {
      const SmallCq run;
      for (int i = 0; i < run.small->cqe + extra; ++i)
        post_receive(run.receiver, {run.source.entry()});
      if (extra) expect_error(kOverrun, "This flushes");
      run.move(run.receiver, IBV_QPS_ERR);
    });
  }
}

struct ShortQueue : Verbs {
  ShortQueue() {
    ibv_qp_init_attr attr = qp_init_attr();
    attr.cap.max_send_wr = 7;
    qp = ibv_create_qp(pd, &attr);
    depth = static_cast<int>(attr.cap.max_send_wr);
    connect(qp, qp);
  }

  ibv_qp* qp;
  int depth;
};

CASE(send_queue_never_gets_a_signalled_request) {
  const ShortQueue run;
  for (int i = 0; i < run.depth; ++i) CHECK_EQ(write_nothing(run.qp, 0), 0);
  CHECK_EQ(error_count(), 0);
  expect_error(kUnsignalled, "max_send_wr");
  write_nothing(run.qp, IBV_SEND_SIGNALED);
}

CASE(send_queue_is_met_full_with_its_last_request_signalled) {
  const ShortQueue run;
  for (int round = 0; round < 3; ++round) {
    for (int i = 1; i < run.depth; ++i) CHECK_EQ(write_nothing(run.qp, 0), 0);
    CHECK_EQ(write_nothing(run.qp, IBV_SEND_SIGNALED), 0);
    // Only rxe has room for this one.
    const bool taken = write_nothing(run.qp, IBV_SEND_SIGNALED) == 0;
    expect_successes(run, taken ? 2 : 1);
  }
}

CASE(send_queue_is_met_full_with_its_first_request_signalled) {
  const ShortQueue run;
  CHECK_EQ(write_nothing(run.qp, IBV_SEND_SIGNALED), 0);
  for (int i = 1; i < run.depth; ++i) CHECK_EQ(write_nothing(run.qp, 0), 0);
  write_nothing(run.qp, IBV_SEND_SIGNALED);
}

}  // namespace
}  // namespace datapath
