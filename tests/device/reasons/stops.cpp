// SPDX-License-Identifier: GPL-2.0-or-later
// Peers that do not answer, queues that fail, and the flushes that follow.
#include "tests/device/reasons/asking.h"

namespace device {
namespace {

void impatient(ibv_qp_attr& attr) {
  attr.timeout = 6;
  attr.retry_cnt = attr.rnr_retry = 1;
}

void reconnect_sender(Rig& rig, uint32_t peer_qpn) {
  rig.move(rig.a, IBV_QPS_RESET);
  rig.bring_up(rig.a, peer_qpn);
}

// Each silences the peer, and returns the reason.
const std::pair<const char*, std::string (*)(Rig&)> kSilences[] = {
    {"silence_of_no_qp",
     [](Rig& rig) {
       reconnect_sender(rig, 0x1234);
       return std::string("dest_qp_num is 0x1234, and no QP has that number now");
     }},
    {"silence_of_another_type",
     [](Rig& rig) {
       const ibv_qp* other = rig.create_qp(IBV_QPT_UD);
       reconnect_sender(rig, other->qp_num);
       return "The peer, " + name_of(other) + ", is a UD QP, and this is an RC QP";
     }},
    {"silence_before_rtr",
     [](Rig& rig) {
       rig.move(rig.b, IBV_QPS_RESET);
       rig.move(rig.b, IBV_QPS_INIT);
       return "The peer, " + name_of(rig.b) + ", is in INIT, and receives nothing before RTR";
     }},
    {"silence_in_err",
     [](Rig& rig) {
       rig.move(rig.b, IBV_QPS_ERR);
       return "The peer, " + name_of(rig.b) + ", is in ERR, where its program moved it";
     }},
    {"silence_after_a_failure",
     [](Rig& rig) {
       Request(IBV_WR_SEND, {0, 8, 0}).post(rig.b);
       expect_failure(rig.b, "IBV_WR_SEND", IBV_WC_LOC_PROT_ERR, "sg_list[0].lkey *");
       return "The peer, " + name_of(rig.b) + ", is in ERR, after a failure there";
     }},
    {"silence_of_a_peer_connected_elsewhere",
     [](Rig& rig) {
       rig.move(rig.b, IBV_QPS_RESET);
       rig.bring_up(rig.b, 0x1234);
       return "The peer, " + name_of(rig.b) + ", has dest_qp_num 0x1234, and this is " +
              name_of(rig.a);
     }},
    {"silence_at_another_psn",
     [](Rig& rig) {
       rig.move(rig.b, IBV_QPS_RESET);
       rig.adjust = [](ibv_qp_attr& attr) { attr.rq_psn = 0x77; };
       rig.bring_up(rig.b, rig.a->qp_num);
       return "sq_psn stands at 0x0, and the rq_psn of the peer, " + name_of(rig.b) + ", at 0x77";
     }},
    {"ib_silence_at_another_lid",
     [](Rig& rig) {
       rig.adjust = [](ibv_qp_attr& attr) {
         impatient(attr);
         attr.ah_attr.dlid = 0;
       };
       reconnect_sender(rig, rig.b->qp_num);
       return std::string("ah_attr.dlid is 0, and the fabric's one port has LID 1");
     }},
    {"ib_silence_at_another_gid", [](Rig& rig) {
       rig.adjust = [](ibv_qp_attr& attr) {
         impatient(attr);
         attr.ah_attr.grh.dgid = {{0xfd, 7}};
       };
       reconnect_sender(rig, rig.b->qp_num);
       return std::string("ah_attr.grh.dgid is fd07::, and the fabric's one port has no such GID");
     }}};

CASES(silences) {
  for (const auto& way : kSilences) {
    add_case(way.first, [silence = way.second] {
      Rig& rig = lasting_rig();
      rig.adjust = impatient;
      rig.open(rig.init_attr());
      const std::string why = silence(rig);
      rig.request(IBV_WR_RDMA_WRITE).post(rig.a);
      expect_failure(rig.a, "IBV_WR_RDMA_WRITE", IBV_WC_RETRY_EXC_ERR, why);
    });
  }
}

CASE(refused_write_is_told_at_its_receive) {
  Rig& rig = lasting_rig(IBV_QPT_RC);
  post_receive(rig.b, nullptr, 0);
  rig.request(IBV_WR_RDMA_WRITE_WITH_IMM).at(0, 0x7654300).post(rig.a);
  const std::string why = "wr.rdma.rkey is 0x7654300, and no MR or window has that key";
  expect_failure(rig.b, "A receive", IBV_WC_LOC_ACCESS_ERR,
                 "A peer's WRITE, from " + name_of(rig.a) + ", was refused: its " + why);
  expect_failure(rig.a, "IBV_WR_RDMA_WRITE_WITH_IMM", IBV_WC_REM_ACCESS_ERR, why + " (*");
}

CASE(silence_after_a_bad_invalidation) {
  Rig& rig = lasting_rig();
  rig.adjust = impatient;
  rig.open(rig.init_attr());
  post_receive(rig.b, rig.target.entry(8));
  rig.request(IBV_WR_SEND_WITH_INV).immediate(0x7654300).post(rig.a);
  const std::string why = "invalidate_rkey is 0x7654300, and no MR or window has that key";
  expect_failure(rig.b, "A receive", IBV_WC_MW_BIND_ERR, "A peer's SEND, *: its " + why);
  expect_failure(rig.a, "IBV_WR_SEND_WITH_INV", IBV_WC_RETRY_EXC_ERR, why + " (*");
}

CASE(request_that_is_taken_for_a_duplicate) {
  Rig& rig = lasting_rig(IBV_QPT_RC);
  rig.check_traffic();
  reconnect_sender(rig, rig.b->qp_num);
  rig.run(rig.request(IBV_WR_RDMA_WRITE));
  expect_told("A request on " + name_of(rig.a) + " was taken for a duplicate",
              "sq_psn stands at 0x0, and the rq_psn of the peer, *, at 0x1");
}

CASE(silence_without_a_timeout_is_told_once) {
  Rig& rig = lasting_rig();
  rig.adjust = [](ibv_qp_attr& attr) { attr.timeout = 0; };
  rig.open(rig.init_attr());

  rig.move(rig.b, IBV_QPS_RESET);
  rig.request(IBV_WR_RDMA_WRITE).post(rig.a);
  // The peer's arrival in RTR brings a second attempt, which finds the wrong PSN.
  rig.adjust = [](ibv_qp_attr& attr) { attr.rq_psn = 0x77; };
  rig.bring_up(rig.b, rig.a->qp_num);
  CHECK(is_empty(rig.cq));
  expect_told("A request on " + name_of(rig.a) + " will wait for ever *, as timeout is 0",
              "The peer, " + name_of(rig.b) + ", is in RESET*");
}

CASE(silence_of_a_peer_that_is_only_late_is_no_failure) {
  Rig& rig = lasting_rig();
  rig.adjust = [](ibv_qp_attr& attr) { attr.timeout = 20; };
  rig.open(rig.init_attr());
  rig.move(rig.b, IBV_QPS_RESET);
  rig.request(IBV_WR_SEND).post(rig.a);
  rig.bring_up(rig.b, rig.a->qp_num);
  CHECK(is_empty(rig.cq));
  post_receive(rig.b, rig.target.entry(8));
  take(rig.cq);
}

CASES(no_receive) {
  for (const bool shared : {false, true}) {
    add_case(shared ? "no_receive_on_the_srq" : "no_receive", [shared] {
      Rig& rig = lasting_rig();
      rig.adjust = impatient;
      ibv_qp_init_attr attr = rig.init_attr();
      if (shared) attr.srq = rig.create_srq(1);
      rig.open(attr);
      rig.request(IBV_WR_SEND).post(rig.a);
      expect_failure(rig.a, "IBV_WR_SEND", IBV_WC_RNR_RETRY_EXC_ERR,
                     std::string("No receive is posted") + (shared ? " to the SRQ" : "") +
                         " at the peer, " + name_of(rig.b) + ", and rnr_retry is 1");
    });
  }
}

Answer take_flush(ibv_qp* qp, ibv_cq* cq) {
  take(cq, IBV_WC_WR_FLUSH_ERR);
  return ask(qp->context->cmd_fd, Question::kCompletion, IBV_WC_WR_FLUSH_ERR, qp->qp_num);
}

CASE(flushes_are_folded_into_the_first_failure) {
  const Rig& rig = lasting_rig(IBV_QPT_RC);
  post_receive(rig.b, rig.target.entry(8));
  rig.request(IBV_WR_RDMA_WRITE).at(0, 0).post(rig.a);
  expect_failure(rig.a, "IBV_WR_RDMA_WRITE", IBV_WC_REM_ACCESS_ERR, "wr.rdma.rkey *");
  expect_event(rig.b, IBV_EVENT_QP_ACCESS_ERR, "A peer's WRITE*");
  rig.move(rig.a, IBV_QPS_ERR);

  const std::string failure =
      "IBV_WR_RDMA_WRITE on " + name_of(rig.a) + " failed with IBV_WC_REM_ACCESS_ERR";
  for (int count = 0; count < 3; ++count) {
    rig.request(IBV_WR_SEND).post(rig.a);
    const Answer answer = take_flush(rig.a, rig.cq);
    check_matches(answer.text, "The QP stopped when " + failure + ": wr.rdma.rkey is 0x0, *");
    CHECK_EQ(answer.was_asked_for, 0);
  }
  expect_told(failure + " (3 requests flushed as a result)", "wr.rdma.rkey *");

  const std::string event = name_of(rig.b) + " got IBV_EVENT_QP_ACCESS_ERR";
  check_matches(take_flush(rig.b, rig.receive_cq).text,
                "The QP stopped when " + event + ": a peer's WRITE*");
  expect_told(event + " (1 request flushed as a result)", "A peer's WRITE*");
}

CASE(flushes_that_were_asked_for_are_no_failure) {
  const Rig& rig = lasting_rig(IBV_QPT_UD);
  // A failure that the QP has recovered from is not the cause.
  rig.request(IBV_WR_SEND).add({0, 8, 0}).post(rig.a);
  expect_failure(rig.a, "IBV_WR_SEND", IBV_WC_LOC_PROT_ERR, "sg_list[1].lkey *");
  ibv_qp_attr attr = {IBV_QPS_RTS};
  CHECK_EQ(ibv_modify_qp(rig.a, &attr, IBV_QP_STATE), 0);

  post_receive(rig.a, rig.target.entry(8));
  rig.move(rig.a, IBV_QPS_ERR);
  const Answer answer = take_flush(rig.a, rig.receive_cq);
  CHECK_EQ(answer.text, "ibv_modify_qp moved the QP to ERR");
  CHECK_EQ(answer.was_asked_for, 1);
}

CASE(overrun_of_a_cq) {
  Rig& rig = lasting_rig();
  ibv_qp_init_attr attr = rig.init_attr();
  ibv_cq* small = attr.send_cq = rig.create_cq(3);
  rig.open(attr);
  for (int count = 0; count < 5; ++count) rig.request(IBV_WR_RDMA_WRITE).post(rig.a);
  take_event(rig.context, IBV_EVENT_CQ_ERR, small);
  const std::string overran =
      "CQ overran: its cqe is 3, and another completion came while 4 had not been polled";
  const auto handle = reinterpret_cast<uintptr_t>(small);
  CHECK_EQ(ask(rig.context->cmd_fd, Question::kAsyncEvent, IBV_EVENT_CQ_ERR, handle).text,
           "The " + overran);
  expect_told("CQ * got IBV_EVENT_CQ_ERR", "The " + overran);
  expect_event(rig.a, IBV_EVENT_QP_FATAL, "The QP's send_cq has failed: the " + overran);
}

}  // namespace
}  // namespace device
