// Failed completions, their flushes, and fatal events.

#include <sys/wait.h>
#include <unistd.h>

#include "tests/explain/expect.h"

namespace explain {
namespace {

constexpr const char* kNoAccess = "failed with IBV_WC_REM_ACCESS_ERR";
constexpr const char* kNoAnswer = "IBV_WR_RDMA_WRITE failed with IBV_WC_RETRY_EXC_ERR";
constexpr const char* kInvalidRequest = "failed with IBV_WC_REM_INV_REQ_ERR";

using Adjustment = std::function<void(ibv_qp_attr& attr, bool is_peer)>;

// Two QPs that give up at once, with a CQ each.
struct Ends : Verbs {
  explicit Ends(
      const Adjustment& adjust = [](ibv_qp_attr&, bool) {}, ibv_qp_state peers_state = IBV_QPS_RTS,
      ibv_qp_type type = IBV_QPT_RC)
      : peers_cq(ibv_create_cq(context, 64, nullptr, nullptr, 0)), own(create_qp(type)) {
    ibv_qp_init_attr attr = qp_init_attr(type);
    attr.send_cq = attr.recv_cq = peers_cq;
    peer = create_qp(attr);
    bring_up(own, peer->qp_num, IBV_QPS_RTS, [&](ibv_qp_attr& step) { adjust(step, false); });
    bring_up(peer, own->qp_num, peers_state, [&](ibv_qp_attr& step) { adjust(step, true); });
    source.fill();
  }

  ~Ends() {
    destroy(peer);
    ibv_destroy_cq(peers_cq);
  }

  void bring_up(ibv_qp* qp, uint32_t other, ibv_qp_state last,
                const std::function<void(ibv_qp_attr&)>& adjust) const {
    for (int state = IBV_QPS_INIT; state <= last; ++state) {
      Transition step = transition(qp, ibv_qp_state(state), other);
      step.attr.timeout = 12;
      step.attr.retry_cnt = 1;
      step.attr.rnr_retry = 0;
      adjust(step.attr);
      CHECK_EQ(ibv_modify_qp(qp, &step.attr, step.mask), 0);
    }
  }

  ibv_send_wr aimed(ibv_wr_opcode opcode, const Buffer& at) {
    entry = source.entry(0, 8);
    return request(opcode, &entry, at, 42);
  }

  void fail(const ibv_send_wr& wr) const {
    post(own, wr);
    CHECK(wait_for_completion().status != IBV_WC_SUCCESS);
  }

  ibv_cq* peers_cq;
  ibv_qp *own, *peer;
  Buffer source{*this, 256}, target{*this, 256, kFullAccess};
  ibv_sge entry = {};
};

__attribute__((noinline)) void post_the_culprit(const Ends& ends, const ibv_send_wr& wr) {
  post(ends.own, wr);
}

ibv_event_type take_async_event(ibv_context* context) {
  ibv_async_event event;
  CHECK_EQ(ibv_get_async_event(context, &event), 0);
  ibv_ack_async_event(&event);
  return event.event_type;
}

CASE(write_past_the_peers_region) {
  Ends ends;
  const uint64_t start = ends.target.bytes.address();
  expect_cause(kNoAccess, {"IBV_WR_RDMA_WRITE with wr_id 0x2a (42) was posted", "post_the_culprit",
                           hex(start), hex(start + 252)});
  ibv_send_wr wr = ends.aimed(IBV_WR_RDMA_WRITE, ends.target);
  wr.wr.rdma.remote_addr += 252;
  post_the_culprit(ends, wr);
  CHECK_EQ(ends.wait_for_completion().status, IBV_WC_REM_ACCESS_ERR);
}

CASE(write_up_to_the_end_of_the_region_is_silent) {
  expect_not_in_log("RDMA failures");
  Ends ends;
  ibv_send_wr wr = ends.aimed(IBV_WR_RDMA_WRITE, ends.target);
  wr.wr.rdma.remote_addr += 248;
  post(ends.own, wr);
  expect_successes(ends, 1);
}

CASE(read_without_the_right) {
  expect_cause(kNoAccess, {"IBV_ACCESS_REMOTE_READ"});
  Ends ends;
  const Buffer closed(ends, 64, IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE);
  ends.fail(ends.aimed(IBV_WR_RDMA_READ, closed));
}

CASE(rkey_of_no_region) {
  expect_cause(kNoAccess, {"rkey", "0x7654321"});
  Ends ends;
  ibv_send_wr wr = ends.aimed(IBV_WR_RDMA_WRITE, ends.target);
  wr.wr.rdma.rkey = 0x7654321;
  ends.fail(wr);
}

CASE(rkey_of_a_released_region) {
  expect_cause(kNoAccess, {"rkey", "released"});
  Ends ends;
  const ibv_send_wr wr = ends.aimed(IBV_WR_RDMA_WRITE, ends.target);
  ends.deregister(ends.target.mr);
  ends.fail(wr);
}

CASE(rkey_on_another_pd) {
  expect_cause(kNoAccess, {"rkey", "PD"});
  Ends ends;
  ibv_pd* other = ibv_alloc_pd(ends.context);
  ibv_mr* mr = ibv_reg_mr(other, ends.target.bytes.data, 256, kFullAccess);
  ibv_send_wr wr = ends.aimed(IBV_WR_RDMA_WRITE, ends.target);
  wr.wr.rdma.rkey = mr->rkey;
  ends.fail(wr);
  CHECK(ibv_dereg_mr(mr) == 0 && ibv_dealloc_pd(other) == 0);
}

CASE(peer_qp_without_the_right) {
  if (on_rxe()) skip("rxe does not look at qp_access_flags");
  expect_cause("IBV_WR_RDMA_WRITE failed", {"qp_access_flags", "IBV_ACCESS_REMOTE_WRITE"});
  Ends ends([](ibv_qp_attr& attr, bool) { attr.qp_access_flags = IBV_ACCESS_REMOTE_READ; });
  ends.fail(ends.aimed(IBV_WR_RDMA_WRITE, ends.target));
}

CASE(misaligned_atomic) {
  expect_cause(on_rxe() ? "ibv_post_send failed with EINVAL" : kInvalidRequest,
               {"remote_addr", "multiple of 8"});
  Ends ends;
  ibv_send_wr wr = ends.aimed(IBV_WR_ATOMIC_FETCH_AND_ADD, ends.target);
  wr.wr.atomic.remote_addr += 4;
  ibv_send_wr* bad = nullptr;
  if (ibv_post_send(ends.own, &wr, &bad) == 0)
    CHECK(ends.wait_for_completion().status != IBV_WC_SUCCESS);
}

CASE(local_entry_outside_its_region) {
  expect_error("ibv_post_send(sg_list.addr) points outside its MR");
  expect_cause("IBV_WR_RDMA_WRITE failed", {"sg_list[0]", "257 bytes"});
  Ends ends;
  const ibv_send_wr wr = ends.aimed(IBV_WR_RDMA_WRITE, ends.target);
  ends.entry.length = 257;
  ends.fail(wr);
}

CASE(read_into_a_region_without_local_write) {
  expect_error("is the key of an MR without IBV_ACCESS_LOCAL_WRITE");
  expect_cause("IBV_WR_RDMA_READ failed with IBV_WC_LOC_PROT_ERR",
               {"sg_list[0]", "IBV_ACCESS_LOCAL_WRITE"});
  Ends ends;
  const Buffer closed(ends, 8, 0);
  const ibv_send_wr wr = ends.aimed(IBV_WR_RDMA_READ, ends.target);
  ends.entry = closed.entry();
  ends.fail(wr);
}

CASE(no_receive_is_posted) {
  expect_cause("IBV_WR_SEND failed with IBV_WC_RNR_RETRY_EXC_ERR", {"receive", "rnr_retry is 0"});
  Ends ends;
  ends.fail(ends.aimed(IBV_WR_SEND, ends.target));
}

CASE(late_receive_is_silent) {
  expect_not_in_log("RDMA failures");
  Ends ends([](ibv_qp_attr& attr, bool) { attr.rnr_retry = attr.retry_cnt = 7; });
  post(ends.own, ends.aimed(IBV_WR_SEND, ends.target));
  post_receive(ends.peer, {ends.target.entry()});
  expect_successes(ends, 1);
}

CASE(receive_is_too_short_for_the_sender) {
  expect_cause("IBV_WR_SEND failed with IBV_WC_REM_", {"receive", "8 bytes"});
  Ends ends;
  post_receive(ends.peer, {ends.target.entry(0, 5)});
  ends.fail(ends.aimed(IBV_WR_SEND, ends.target));
}

CASE(receive_is_too_short_for_the_receiver) {
  expect_cause("A receive failed", {"5 bytes", "receive with wr_id 0x2 (2) was posted"});
  Ends ends;
  post_receive(ends.peer, {ends.target.entry(0, 5)});
  post(ends.own, ends.aimed(IBV_WR_SEND, ends.target));
  CHECK(ends.wait_for_completion(ends.peers_cq).status != IBV_WC_SUCCESS);
}

CASE(receive_without_room_for_the_grh) {
  if (on_rxe()) skip("rxe drops the datagram");
  expect_cause("A receive failed with IBV_WC_LOC_LEN_ERR", {"GRH", "40"});
  Ends ends([](ibv_qp_attr&, bool) {}, IBV_QPS_RTS, IBV_QPT_UD);
  post_receive(ends.peer, {ends.target.entry(0, 8)});
  ibv_ah_attr address = ends.ah_attr();
  ibv_send_wr wr = ends.aimed(IBV_WR_SEND, ends.target);
  wr.wr.ud = {ibv_create_ah(ends.pd, &address), ends.peer->qp_num, kQkey};
  post(ends.own, wr);
  expect_successes(ends, 1);
  CHECK(ends.wait_for_completion(ends.peers_cq).status != IBV_WC_SUCCESS);
  ibv_destroy_ah(wr.wr.ud.ah);
}

CASE(peer_is_not_ready_to_receive) {
  expect_cause(kNoAnswer, {"INIT"});
  Ends ends([](ibv_qp_attr&, bool) {}, IBV_QPS_INIT);
  ends.fail(ends.aimed(IBV_WR_RDMA_WRITE, ends.target));
}

CASE(psns_differ) {
  expect_cause(kNoAnswer, {"sq_psn", "rq_psn"});
  Ends ends([](ibv_qp_attr& attr, bool) { attr.sq_psn = 100; });
  ends.fail(ends.aimed(IBV_WR_RDMA_WRITE, ends.target));
}

CASE(peer_is_connected_to_another) {
  expect_cause(kNoAnswer, {"dest_qp_num"});
  Ends ends([](ibv_qp_attr& attr, bool is_peer) { attr.dest_qp_num += is_peer ? 1000 : 0; });
  ends.fail(ends.aimed(IBV_WR_RDMA_WRITE, ends.target));
}

// Another process could have a QP with that number.
CASE(no_qp_has_the_number) {
  expect_cause_or_guess(kNoAnswer, {"dest_qp_num"});
  Ends ends([](ibv_qp_attr& attr, bool is_peer) { attr.dest_qp_num += is_peer ? 0 : 1000; });
  ends.fail(ends.aimed(IBV_WR_RDMA_WRITE, ends.target));
}

// The peer's state at the poll is not the cause: the right was missing before.
CASE(peer_is_reset_between_the_failure_and_the_poll) {
  if (on_rxe()) skip("rxe raises no event to wait for");
  expect_error("IBV_EVENT_QP_ACCESS_ERR");
  expect_error(kNoAccess, "IBV_ACCESS_REMOTE_WRITE");
  expect_not_in_log("qp_access_flags lack");
  Ends ends;
  const Buffer closed(ends, 64);
  post(ends.own, ends.aimed(IBV_WR_RDMA_WRITE, closed));
  CHECK_EQ(take_async_event(ends.context), IBV_EVENT_QP_ACCESS_ERR);
  ends.move(ends.peer, IBV_QPS_RESET);
  CHECK(ends.wait_for_completion().status != IBV_WC_SUCCESS);
}

CASE(peer_in_another_process) {
  struct Offer {
    uint32_t qp_num, rkey;
    uint64_t address;
  } offer = {};
  int to_parent[2], to_child[2];
  CHECK(pipe(to_parent) == 0 && pipe(to_child) == 0);
  const pid_t child = fork();
  Ends ends([](ibv_qp_attr&, bool) {}, IBV_QPS_RESET);
  const int in = child ? to_parent[0] : to_child[0], out = child ? to_child[1] : to_parent[1];
  const auto swap_offers = [&] {
    offer = {ends.peer->qp_num, ends.target.mr->rkey, ends.target.bytes.address()};
    CHECK(write(out, &offer, sizeof offer) == sizeof offer &&
          read(in, &offer, sizeof offer) == sizeof offer);
  };
  swap_offers();
  ends.bring_up(ends.peer, offer.qp_num, IBV_QPS_RTS, [](ibv_qp_attr& attr) { attr.timeout = 20; });
  swap_offers();
  if (child) {
    expect_cause_or_guess(kNoAccess, {"peer's MR", hex(offer.address + 252)});
    if (device_gives_reasons()) expect_error(kNoAccess, hex(offer.address));
    ibv_send_wr wr = ends.aimed(IBV_WR_RDMA_WRITE, ends.target);
    wr.wr.rdma = {offer.address + 252, offer.rkey};
    post(ends.peer, wr);
    CHECK_EQ(ends.wait_for_completion(ends.peers_cq).status, IBV_WC_REM_ACCESS_ERR);
  }
  swap_offers();
  if (!child) _exit(0);
  waitpid(child, nullptr, 0);
}

CASE(flushes_are_folded_into_their_cause) {
  expect_cause(kNoAccess, {"The flushes of its other requests, up to 5 now, are not reported"});
  expect_log("RDMA failures: 1 (");
  Ends ends;
  for (int i = 0; i < 2; ++i) post_receive(ends.own, {ends.target.entry()}, 100 + i);
  ibv_send_wr chain[4];
  for (ibv_send_wr& wr : chain) {
    wr = ends.aimed(IBV_WR_RDMA_WRITE, ends.target);
    wr.wr_id = &wr - chain;
    wr.next = &wr == &chain[3] ? nullptr : &wr + 1;
  }
  chain[0].wr.rdma.remote_addr += 4096;
  ends.fail(chain[0]);
  for (int i = 0; i < 5; ++i) CHECK_EQ(ends.wait_for_completion().status, IBV_WC_WR_FLUSH_ERR);
}

CASE(flush_at_the_target_of_a_bad_request) {
  expect_cause_or_guess("A receive failed with IBV_WC_WR_FLUSH_ERR", {"peer"});
  expect_log("RDMA failures: 1 (");
  Ends ends;
  for (int i = 0; i < 3; ++i) post_receive(ends.peer, {ends.target.entry()}, i);
  ibv_send_wr wr = ends.aimed(IBV_WR_RDMA_WRITE, ends.target);
  wr.wr.rdma.remote_addr += 4096;
  post(ends.own, wr);
  for (int i = 0; i < 3; ++i)
    CHECK_EQ(ends.wait_for_completion(ends.peers_cq).status, IBV_WC_WR_FLUSH_ERR);
}

CASE(draining_a_qp_is_silent) {
  expect_not_in_log("RDMA failures");
  const Ends ends;
  post_receive(ends.own, {ends.target.entry()});
  ends.move(ends.own, IBV_QPS_ERR);
  CHECK_EQ(ends.wait_for_completion().status, IBV_WC_WR_FLUSH_ERR);
}

CASE(event_of_an_overrun) {
  expect_error("More completions are due than the CQ can hold");
  expect_cause_or_guess("The device raised IBV_EVENT_CQ_ERR", {"CQ", "was created"});
  Verbs verbs;
  ibv_qp_init_attr attr = verbs.qp_init_attr();
  attr.send_cq = ibv_create_cq(verbs.context, 1, nullptr, nullptr, 0);
  ibv_qp* qp = verbs.create_qp(attr);
  verbs.connect(qp, qp);
  Buffer buffer(verbs, 8, kFullAccess);
  ibv_sge entry = buffer.fill().entry();
  ibv_send_wr chain[8];
  for (ibv_send_wr& wr : chain) {
    wr = request(IBV_WR_RDMA_WRITE, &entry, buffer);
    wr.next = &wr == &chain[7] ? nullptr : &wr + 1;
  }
  post(qp, chain[0]);
  CHECK_EQ(take_async_event(verbs.context), IBV_EVENT_CQ_ERR);
  verbs.destroy(qp);
  ibv_destroy_cq(attr.send_cq);
}

CASE(event_that_is_not_fatal_is_silent) {
  expect_not_in_log("RDMA failures");
  Link link(IBV_QPT_RC, use_shared_queue);
  ibv_srq* srq = link.receiver->srq;
  const Buffer inbox(link, 8);
  post_receive(link.receiver, {inbox.entry()});
  ibv_srq_attr attr = {.srq_limit = 1};
  CHECK_EQ(ibv_modify_srq(srq, &attr, IBV_SRQ_LIMIT), 0);
  link.send_defined(8);
  CHECK_EQ(take_async_event(link.context), IBV_EVENT_SRQ_LIMIT_REACHED);
  expect_successes(link, 1);
  link.destroy(link.sender);
  link.destroy(link.receiver);
  ibv_destroy_srq(srq);
}

}  // namespace
}  // namespace explain
