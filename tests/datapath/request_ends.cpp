// The ways in which a request ends without a completion of its own, or before that is polled. Each
// legal program is followed by the bug that looks most like it.

#include "tests/datapath/link.h"

namespace datapath {
namespace {

constexpr const char* kIntoFreed = "ibv_poll_cq(payload)";

ibv_cq* new_cq(const Verbs& verbs) {
  return ibv_create_cq(verbs.context, 64, nullptr, nullptr, 0);
}

// Each QP is connected to itself, and has CQs of its own.
struct Loop {
  explicit Loop(Link& on, ibv_srq* srq = nullptr) : link(on) {
    ibv_qp_init_attr attr = link.qp_init_attr();
    attr.send_cq = new_cq(link);
    attr.recv_cq = new_cq(link);
    attr.srq = srq;
    if (srq) attr.cap.max_recv_wr = attr.cap.max_recv_sge = 0;
    qp = link.create_qp(attr);
    link.connect(qp, qp);
  }

  // On return the receive's completion is waiting.
  void deliver(size_t count) const {
    ibv_sge entry = link.source.entry(0, count);
    post(qp, request(IBV_WR_SEND, &entry));
    expect_successes(link, 1, qp->send_cq);
  }
  void receive(size_t count) const {
    deliver(count);
    expect_successes(link, 1, qp->recv_cq);
  }

  Link& link;
  ibv_qp* qp;
};

struct Server : Link {
  Server() : Link(IBV_QPT_RC, use_shared_queue) {}
  Loop accept() { return Loop(*this, receiver->srq); }
  void post_slot(const Buffer& buffer) const { post_receive(receiver, {buffer.entry()}, 0); }
};

void release(Link& link, Buffer& buffer) {
  link.deregister(buffer.mr);
  buffer.free_memory();
}

using Drop = void (*)(Link&, ibv_qp*);

const std::pair<const char*, Drop> kDrops[] = {
    {"destroyed", [](Link& link, ibv_qp* qp) { link.destroy(qp); }},
    {"reset", [](Link& link, ibv_qp* qp) { link.move(qp, IBV_QPS_RESET); }},
    {"failed_and_destroyed", [](Link& link, ibv_qp* qp) {
       link.move(qp, IBV_QPS_ERR);
       link.destroy(qp);
     }}};

void slot_is_posted_anew(Drop drop, void (*dispose)(Link&, Buffer&)) {
  Server server;
  Buffer lost(server, 16);
  server.post_slot(lost);
  const Loop dropped = server.accept();
  dropped.deliver(16);
  drop(server, dropped.qp);
  dispose(server, lost);

  const Loop next = server.accept();
  for (int round = 0; round < 3; ++round) {
    Buffer inbox(server, 16);
    server.post_slot(inbox);
    next.receive(5);
    CHECK_EQ(inbox.shadow(), "5 defined, 11 undefined");
    release(server, inbox);
  }
}

// The QP took nothing, so the oldest slot is still waiting.
void slots_outlast_an_idle_qp(Drop drop) {
  Server server;
  const Buffer first(server, 16), second(server, 16);
  server.post_slot(first);
  drop(server, server.accept().qp);
  server.post_slot(second);
  const Loop next = server.accept();
  next.receive(3);
  CHECK_EQ(first.shadow(), "3 defined, 13 undefined");
  next.receive(5);
  CHECK_EQ(second.shadow(), "5 defined, 11 undefined");
}

void waiting_slot_is_freed(Drop drop) {
  Server server;
  Buffer waiting(server, 16);
  server.post_slot(waiting);
  drop(server, server.accept().qp);
  waiting.free_memory();
  expect_report(kIntoFreed, Fault::unaddressable);
  server.accept().receive(5);
}

CASES(shared_queue) {
  for (const auto& [how, drop] : kDrops) {
    const std::string name = std::string("srq_qp_") + how;
    add_case(name + "_slot_released", [drop = drop] { slot_is_posted_anew(drop, release); });
    add_case(name + "_slot_freed", [drop = drop] {
      slot_is_posted_anew(drop, [](Link&, Buffer& buffer) { buffer.free_memory(); });
    });
    add_case(name + "_slot_kept",
             [drop = drop] { slot_is_posted_anew(drop, [](Link&, Buffer&) {}); });
    add_case(name + "_while_idle", [drop = drop] { slots_outlast_an_idle_qp(drop); });
    add_case(name + "_and_waiting_slot_freed", [drop = drop] { waiting_slot_is_freed(drop); });
  }
}

CASE(srq_qp_that_never_connected_leaves_no_doubt) {
  Server server;
  const Buffer first(server, 16), second(server, 16);
  server.post_slot(first);
  ibv_qp_init_attr attr = server.qp_init_attr();
  attr.srq = server.receiver->srq;
  server.destroy(server.create_qp(attr));
  server.post_slot(second);
  server.accept().receive(3);
  CHECK_EQ(second.shadow(), "16 undefined");
}

// With one CQ and one wr_id, the failed receive looks like the unsignalled send.
CASE(srq_receive_fails_like_a_send) {
  Server server;
  const Buffer too_short(server, 4), inbox(server, 16);
  server.post_slot(too_short);
  ibv_sge entry = server.source.entry(0, 8);
  ibv_send_wr wr = request(IBV_WR_RDMA_WRITE, nullptr, 0, 0);
  wr.wr.rdma = {};
  wr.send_flags = 0;
  post(server.receiver, wr);
  post(server.sender, request(IBV_WR_SEND, &entry, 1, 7));
  for (int i = 0; i < 2; ++i) CHECK(server.wait_for_completion().status != IBV_WC_SUCCESS);
  server.post_slot(inbox);
  server.accept().receive(5);
  CHECK_EQ(inbox.shadow(), "5 defined, 11 undefined");
}

void buffer_is_freed_before_the_drain(bool shared, bool stop_first) {
  Server server;
  const Loop loop(server, shared ? server.receiver->srq : nullptr);
  Buffer inbox(server, 16);
  post_receive(loop.qp, {inbox.entry()});
  if (!stop_first) {
    expect_error(kFreedInFlight);
    inbox.free_memory();
  }
  loop.deliver(5);
  server.move(loop.qp, IBV_QPS_ERR);
  if (stop_first) {
    // The buffer could still be waiting for one of these.
    for (ibv_qp* other : {server.sender, server.receiver}) server.move(other, IBV_QPS_ERR);
    inbox.free_memory();
  }
  // Which of an SRQ's buffers the QP took before it stopped, only the device knows.
  if (!stop_first && (!shared || is_exact())) expect_report(kIntoFreed, Fault::unaddressable);
  expect_successes(server, 1, loop.qp->recv_cq);
}

CASE(drain_after_err_and_free) {
  buffer_is_freed_before_the_drain(false, true);
}

CASE(drain_after_free_and_err) {
  buffer_is_freed_before_the_drain(false, false);
}

CASE(drain_of_an_srq_after_err_and_free) {
  buffer_is_freed_before_the_drain(true, true);
}

CASE(drain_of_an_srq_after_free_and_err) {
  buffer_is_freed_before_the_drain(true, false);
}

CASE(drain_after_a_failure_and_free) {
  Link link;
  const Loop loop(link);
  Buffer inbox(link, 16);
  post_receive(loop.qp, {inbox.entry()});
  loop.deliver(5);
  ibv_sge entry = link.source.entry(0, 8);
  post(loop.qp, request(IBV_WR_RDMA_READ, &entry, link.source));
  CHECK(link.wait_for_completion(loop.qp->send_cq).status != IBV_WC_SUCCESS);
  inbox.free_memory();
  expect_successes(link, 1, loop.qp->recv_cq);
}

CASE(unpurged_drain_after_destroy_and_free) {
  Link link;
  const Loop loop(link);
  Buffer inbox(link, 16);
  post_receive(loop.qp, {inbox.entry()});
  loop.deliver(5);
  ibv_cq* cq = loop.qp->recv_cq;
  link.destroy(loop.qp);
  inbox.free_memory();
  expect_successes(link, 1, cq);
}

CASE(unpurged_completion_from_before_a_reset_defines) {
  Link link;
  const Loop loop(link);
  const Buffer inbox(link, 16);
  post_receive(loop.qp, {inbox.entry()});
  loop.deliver(5);
  link.move(loop.qp, IBV_QPS_RESET);
  expect_successes(link, 1, loop.qp->recv_cq);
  CHECK_EQ(inbox.shadow(), "5 defined, 11 undefined");
}

// Whether the flush outlasts the RESET is the provider's choice.
CASE(flush_left_from_before_a_reset) {
  Link link;
  const Loop loop(link);
  Buffer before(link, 16);
  const Buffer after(link, 16);
  post_receive(loop.qp, {before.entry()});
  link.move(loop.qp, IBV_QPS_ERR);
  link.move(loop.qp, IBV_QPS_RESET);
  release(link, before);
  link.connect(loop.qp, loop.qp);
  post_receive(loop.qp, {after.entry()});
  loop.deliver(5);
  while (link.wait_for_completion(loop.qp->recv_cq).status != IBV_WC_SUCCESS) continue;
  CHECK_EQ(after.shadow(), "5 defined, 11 undefined");
  expect_not_in_log("Warning");
}

// An unsignalled READ, and behind it a SEND whose arrival stands for the peer's answer.
struct ReadThenSend : Link {
  explicit ReadThenSend(unsigned send_flags) {
    remote.fill();
    post_receive(loop.qp, {source.entry(64, 8)});
    ibv_sge entry = result.entry();
    ibv_send_wr wr = request(IBV_WR_RDMA_READ, &entry, remote);
    wr.send_flags = 0;
    post(loop.qp, wr);
    entry = source.entry(0, 8);
    wr = request(IBV_WR_SEND, &entry);
    wr.send_flags = send_flags;
    post(loop.qp, wr);
  }

  void await_answer() const { expect_successes(*this, 1, loop.qp->recv_cq); }
  void poll_a_later_send() const {
    ibv_send_wr wr = request(IBV_WR_RDMA_WRITE, nullptr, 0);
    wr.wr.rdma = {};
    post(loop.qp, wr);
    expect_successes(*this, 1, loop.qp->send_cq);
  }

  const Loop loop{*this};
  Buffer remote{*this, 16, IBV_ACCESS_REMOTE_READ}, result{*this, 16};
};

CASE(unsignalled_read_is_known_by_the_answer_to_a_fence) {
  ReadThenSend run(IBV_SEND_FENCE);
  run.await_answer();
  CHECK_EQ(run.result.shadow(), "16 defined");
  run.result.free_memory();
  run.poll_a_later_send();
}

CASE(unsignalled_read_is_not_known_without_a_fence) {
  ReadThenSend run(0);
  run.await_answer();
  expect_error(kFreedInFlight);
  run.result.free_memory();
  expect_report(kIntoFreed, Fault::unaddressable);
  run.poll_a_later_send();
}

CASE(unsignalled_read_freed_before_any_answer) {
  Link link;
  const Loop loop(link);
  Buffer remote(link, 16, IBV_ACCESS_REMOTE_READ), result(link, 16);
  ibv_sge entry = result.entry();
  ibv_send_wr wr = request(IBV_WR_RDMA_READ, &entry, remote.fill());
  wr.send_flags = 0;
  post(loop.qp, wr);
  expect_error(kFreedInFlight);
  result.free_memory();
  wr = request(IBV_WR_RDMA_WRITE, nullptr, 0);
  wr.wr.rdma = {};
  wr.send_flags |= IBV_SEND_FENCE;
  post(loop.qp, wr);
  expect_report(kIntoFreed, Fault::unaddressable);
  expect_successes(link, 1, loop.qp->send_cq);
}

CASE(unsignalled_read_known_by_a_fence_defines_only_once) {
  ReadThenSend run(IBV_SEND_FENCE);
  run.await_answer();
  poison(run.result.bytes);
  run.poll_a_later_send();
  CHECK_EQ(run.result.shadow(), "16 undefined");
}

// It would have failed had the MR gone first, so nothing came into freed memory.
CASE(unsignalled_read_succeeds_and_its_mr_is_gone) {
  ReadThenSend run(0);
  run.await_answer();
  expect_error(kMrInFlight);
  release(run, run.result);
  run.poll_a_later_send();
}

CASE(payload_is_counted_unless_refused) {
  Link link;
  const Buffer inbox(link, 2000);
  Buffer remote(link, 16, IBV_ACCESS_REMOTE_READ);
  post_receive(link.receiver, {inbox.entry()});
  link.send_defined(1234);
  ibv_sge entry = inbox.entry(1500, 16);
  post(link.sender, request(IBV_WR_RDMA_READ, &entry, remote.fill()));
  expect_successes(link, 2);
  std::vector<ibv_sge> too_many(200, link.source.entry());
  ibv_send_wr refused = request(IBV_WR_SEND, too_many.data(), 200), *bad = nullptr;
  CHECK(ibv_post_send(link.sender, &refused, &bad) != 0);
  expect_log("RDMA payload: 1,234 bytes sent, 1,234 received, 16 fetched");
}

}  // namespace
}  // namespace datapath
