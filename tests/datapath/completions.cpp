// A completion defines exactly what the device wrote.

#include <atomic>
#include <deque>
#include <thread>

#include "tests/datapath/link.h"

namespace datapath {
namespace {

// In exact mode, what has no completion yet may have arrived all the same.
#define CHECK_WHILE_UNDER_WAY(shadow, expected) \
  if (!is_exact()) CHECK_EQ(shadow, expected)

// For READs and atomics to reach.
struct Remote : Buffer {
  explicit Remote(Verbs& verbs) : Buffer(verbs, 64, kFullAccess) { fill(); }
};

CASE(receive_defines_byte_len_along_its_list) {
  Link link;
  const Buffer inbox(link, 64);
  post_receive(link.receiver, {inbox.entry(0, 8), inbox.entry(16, 8), inbox.entry(32, 8)}, 0xabc);
  link.send_defined(13);
  CHECK_WHILE_UNDER_WAY(inbox.shadow(), "64 undefined");
  const ibv_wc completion = link.wait_for_completion();
  CHECK_EQ(completion.wr_id, 0xabc);
  CHECK_EQ(inbox.shadow(), "8 defined, 8 undefined, 5 defined, 43 undefined");
}

CASE(reading_past_byte_len) {
  Link link;
  const Buffer inbox(link, 64);
  post_receive(link.receiver, {inbox.entry()});
  link.send_defined(10);
  const uint32_t length = link.wait_for_completion().byte_len;
  CHECK(inbox.bytes.data[length - 1] == 'x');
  CHECK_EQ(error_count(), 0);
  expect_error("Conditional jump");
  if (inbox.bytes.data[length] == 'x') sched_yield();
}

// Posting it makes the tool compact its shadow.
CASE(big_receive_buffer_keeps_its_flaws) {
  Link link;
  Buffer inbox(link, 4000000);
  inbox.fill();
  poison(inbox.bytes.from(1000000).first(1));
  for (int round = 0; round < 2; ++round) post_receive(link.receiver, {inbox.entry()});
  CHECK_EQ(inbox.shadow(), "1000000 defined, 1 undefined, 2999999 defined");
  forbid(inbox.bytes.from(3000000).first(1));
  expect_report("ibv_post_recv(sg_list.addr)", Fault::unaddressable);
  post_receive(link.receiver, {inbox.entry()});
}

CASE(rest_of_a_receive_buffer_stays_defined) {
  Link link;
  Buffer inbox(link, 64);
  post_receive(link.receiver, {inbox.fill().entry()});
  link.send_defined(10);
  expect_successes(link, 1);
  CHECK_EQ(inbox.shadow(), "64 defined");
}

CASE(datagram_defines_its_grh) {
  Link link(IBV_QPT_UD);
  const Buffer inbox(link, 64);
  post_receive(link.receiver, {inbox.entry()});
  ibv_sge entry = link.source.entry(0, 5);
  ibv_ah_attr path = link.ah_attr();
  ibv_send_wr wr = request(IBV_WR_SEND, &entry);
  wr.wr.ud = {ibv_create_ah(link.pd, &path), link.receiver->qp_num, kQkey};
  post(link.sender, wr);
  expect_successes(link, 2);
  CHECK_EQ(inbox.shadow(), "45 defined, 19 undefined");
}

CASE(write_with_immediate_leaves_the_receive_buffer) {
  Link link;
  const Buffer target(link, 64, kFullAccess), first(link, 64), second(link, 64);
  post_receive(link.receiver, {first.entry()});
  post_receive(link.receiver, {second.entry()});
  ibv_sge entry = link.source.entry(0, 32);
  ibv_send_wr wr = request(IBV_WR_RDMA_WRITE_WITH_IMM, &entry, target);
  wr.imm_data = 1;
  post(link.sender, wr);
  link.send_defined(4);
  expect_successes(link, 3);
  CHECK_EQ(first.shadow(), "64 undefined");
  CHECK_EQ(second.shadow(), "4 defined, 60 undefined");
}

CASE(read_defines_at_its_completion) {
  Link link;
  const Remote remote(link);
  const Buffer result(link, 64);
  ibv_sge entry = result.entry(8, 16);
  post(link.sender, request(IBV_WR_RDMA_READ, &entry, remote));
  CHECK_WHILE_UNDER_WAY(result.shadow(), "64 undefined");
  expect_successes(link, 1);
  CHECK_EQ(result.shadow(), "8 undefined, 16 defined, 40 undefined");
}

CASE(atomic_defines_its_result) {
  Link link;
  const Remote remote(link);
  const Buffer result(link, 16);
  ibv_sge entry = result.entry(0, 8);
  post(link.sender, request(IBV_WR_ATOMIC_FETCH_AND_ADD, &entry, remote));
  expect_successes(link, 1);
  CHECK_EQ(result.shadow(), "8 defined, 8 undefined");
}

// Reads with one wr_id, into consecutive words of `result`.
void post_reads(Link& link, const Buffer& remote, const Buffer& result,
                std::initializer_list<unsigned> flags) {
  size_t offset = 0;
  for (const unsigned flag : flags) {
    ibv_sge entry = result.entry(offset, 8);
    ibv_send_wr wr = request(IBV_WR_RDMA_READ, &entry, remote, 5);
    wr.send_flags = flag;
    post(link.sender, wr);
    offset += 8;
  }
}

CASE(unsignalled_read_defines_at_a_later_completion) {
  Link link;
  const Remote remote(link);
  const Buffer result(link, 24);
  post_reads(link, remote, result, {0, IBV_SEND_SIGNALED, IBV_SEND_SIGNALED});
  expect_successes(link, 1);
  CHECK(is_defined(result.bytes.first(16)));
  CHECK_WHILE_UNDER_WAY(result.shadow(), "16 defined, 8 undefined");
  expect_successes(link, 1);
  CHECK_EQ(result.shadow(), "24 defined");
}

CASE(qp_that_signals_everything) {
  Link link(IBV_QPT_RC, [](ibv_qp_init_attr& attr, Verbs&) { attr.sq_sig_all = 1; });
  const Remote remote(link);
  const Buffer result(link, 24);
  post_reads(link, remote, result, {0, 0, IBV_SEND_SIGNALED});
  expect_successes(link, 1);
  CHECK(is_defined(result.bytes.first(8)));
  CHECK_WHILE_UNDER_WAY(result.shadow(), "8 defined, 16 undefined");
  expect_successes(link, 2);
}

CASE(completion_on_another_queue_leaves_an_unsignalled_read) {
  Link link;
  const Remote remote(link);
  const Buffer result(link, 24), inbox(link, 8);
  post_reads(link, remote, result, {0});
  post_receive(link.sender, {inbox.entry()}, 5);
  link.send_defined(8, link.receiver);
  expect_successes(link, 1);
  CHECK_EQ(inbox.shadow(), "8 defined");
  CHECK_WHILE_UNDER_WAY(result.shadow(), "24 undefined");
}

CASE(failed_and_flushed_reads_define_nothing) {
  Link link;
  const Buffer unreadable(link, 64), result(link, 24);
  post_reads(link, unreadable, result, {0, IBV_SEND_SIGNALED});
  CHECK_EQ(link.wait_for_completion().status, IBV_WC_REM_ACCESS_ERR);
  CHECK_EQ(link.wait_for_completion().status, IBV_WC_WR_FLUSH_ERR);
  CHECK_EQ(result.shadow(), "24 undefined");
}

CASE(flushed_receive_defines_nothing) {
  Link link;
  const Buffer inbox(link, 64);
  post_receive(link.receiver, {inbox.entry()});
  link.move(link.receiver, IBV_QPS_ERR);
  CHECK_EQ(link.wait_for_completion().status, IBV_WC_WR_FLUSH_ERR);
  CHECK_EQ(inbox.shadow(), "64 undefined");
}

CASE(completion_into_freed_memory) {
  Link link;
  Buffer inbox(link, 64);
  post_receive(link.receiver, {inbox.entry()}, 0x77);
  expect_error(kFreedInFlight);
  inbox.free_memory();
  link.send_defined(10);
  expect_report("ibv_poll_cq(payload)", Fault::unaddressable,
                "10 bytes into entry 0 of the request with wr_id 0x77");
  expect_successes(link, 1);
  CHECK_EQ(inbox.shadow(), "64 unaddressable");
}

CASE(flush_into_freed_memory_is_silent) {
  Link link;
  Buffer inbox(link, 64);
  post_receive(link.receiver, {inbox.entry()});
  link.move(link.receiver, IBV_QPS_ERR);
  inbox.free_memory();
  CHECK_EQ(link.wait_for_completion().status, IBV_WC_WR_FLUSH_ERR);
}

CASE(refused_receives_are_forgotten) {
  Link link;
  const Buffer taken(link, 8), refused(link, 8), later(link, 8);
  ibv_sge one = taken.entry();
  std::vector<ibv_sge> too_many(200, refused.entry());
  ibv_recv_wr second = {2, nullptr, too_many.data(), 200}, first = {2, &second, &one, 1};
  ibv_recv_wr* bad = nullptr;
  CHECK(ibv_post_recv(link.receiver, &first, &bad) != 0);
  CHECK(bad == &second);
  post_receive(link.receiver, {later.entry()}, 2);
  link.send_defined(8);
  link.send_defined(8);
  expect_successes(link, 2);
  CHECK_EQ(taken.shadow() + ", " + refused.shadow() + ", " + later.shadow(),
           "8 defined, 8 undefined, 8 defined");
}

CASE(reset_forgets_posted_receives) {
  Link link;
  const Buffer before(link, 8), after(link, 8);
  post_receive(link.receiver, {before.entry()});
  link.move(link.sender, IBV_QPS_RESET);
  link.move(link.receiver, IBV_QPS_RESET);
  link.connect(link.sender, link.receiver);
  post_receive(link.receiver, {after.entry()});
  link.send_defined(8);
  expect_successes(link, 1);
  CHECK_EQ(before.shadow() + ", " + after.shadow(), "8 undefined, 8 defined");
}

CASE(unpurged_completion_of_a_destroyed_qp_defines) {
  Link link(IBV_QPT_RC, [](ibv_qp_init_attr& attr, Verbs& verbs) {
    attr.send_cq = ibv_create_cq(verbs.context, 8, nullptr, nullptr, 0);
  });
  const Buffer inbox(link, 16);
  post_receive(link.receiver, {inbox.entry()});
  ibv_sge entry = link.source.entry(0, 3);
  post(link.sender, request(IBV_WR_SEND, &entry));
  expect_successes(link, 1, link.sender->send_cq);
  link.destroy(link.receiver);
  expect_successes(link, 1);
  CHECK_EQ(inbox.shadow(), "3 defined, 13 undefined");
}

CASE(shared_queue_polled_out_of_order) {
  Link link(IBV_QPT_RC, [](ibv_qp_init_attr& attr, Verbs& verbs) {
    use_shared_queue(attr, verbs);
    attr.send_cq = ibv_create_cq(verbs.context, 8, nullptr, nullptr, 0);
  });
  ibv_qp_init_attr attr = link.qp_init_attr();
  attr.srq = link.receiver->srq;
  attr.cap.max_recv_wr = attr.cap.max_recv_sge = 0;
  attr.recv_cq = ibv_create_cq(link.context, 8, nullptr, nullptr, 0);
  ibv_qp* looped = link.create_qp(attr);
  link.connect(looped, looped);

  const Buffer first(link, 16), second(link, 16);
  post_receive(link.receiver, {first.entry()}, 1);
  post_receive(link.receiver, {second.entry()}, 2);
  ibv_sge entry = link.source.entry(0, 3);
  post(link.sender, request(IBV_WR_SEND, &entry));
  expect_successes(link, 1, link.sender->send_cq);
  link.send_defined(5, looped);

  CHECK_EQ(link.wait_for_completion(attr.recv_cq).wr_id, 2);
  CHECK_EQ(second.shadow(), "5 defined, 11 undefined");
  CHECK_WHILE_UNDER_WAY(first.shadow(), "16 undefined");
  CHECK_EQ(link.wait_for_completion().wr_id, 1);
  CHECK_EQ(first.shadow(), "3 defined, 13 undefined");
}

CASE(threads_polling_one_cq_with_one_wr_id) {
  constexpr int kMessages = 48, kPollers = 4;
  Link link;
  std::deque<Buffer> inboxes;
  for (int i = 0; i < kMessages; ++i) {
    post_receive(link.receiver, {inboxes.emplace_back(link, kMessages + 1).entry()}, 9);
  }
  std::atomic<int> received = 0, wrong = 0;
  std::vector<std::thread> pollers;
  pollers.reserve(kPollers);
  for (int i = 0; i < kPollers; ++i) {
    pollers.emplace_back([&] {
      for (ibv_wc completion; received < kMessages; sched_yield()) {
        if (ibv_poll_cq(link.cq, 1, &completion) != 1) continue;
        wrong += completion.wr_id != 9 || completion.status != IBV_WC_SUCCESS;
        ++received;
      }
    });
  }
  for (int i = 0; i < kMessages; ++i) link.send_defined(i + 1);
  for (std::thread& poller : pollers) poller.join();
  CHECK_EQ(wrong.load(), 0);
  for (int i = 0; i < kMessages; ++i) {
    CHECK_EQ(inboxes[i].shadow(),
             std::to_string(i + 1) + " defined, " + std::to_string(kMessages - i) + " undefined");
  }
}

CASE(extended_cq_that_asks_for_no_members) {
  ibv_cq_ex* cq = nullptr;
  Link link(IBV_QPT_RC, [&](ibv_qp_init_attr& attr, Verbs& verbs) {
    ibv_cq_init_attr_ex wanted = {.cqe = 8};
    cq = ibv_create_cq_ex(verbs.context, &wanted);
    CHECK(cq != nullptr);
    CHECK_EQ(wanted.wc_flags, 0);
    attr.recv_cq = ibv_cq_ex_to_cq(cq);
  });
  const Buffer first(link, 16), second(link, 16);
  post_receive(link.receiver, {first.entry()}, 7);
  post_receive(link.receiver, {second.entry()}, 7);
  link.send_defined(3);
  ibv_sge entry = link.source.entry(0, 5);
  post(link.sender, request(IBV_WR_SEND, &entry));
  expect_successes(link, 1);

  ibv_poll_cq_attr polling = {};
  while (ibv_start_poll(cq, &polling) == ENOENT) sched_yield();
  CHECK_EQ(cq->wr_id, 7);
  CHECK_EQ(first.shadow(), "3 defined, 13 undefined");
  CHECK_WHILE_UNDER_WAY(second.shadow(), "16 undefined");
  CHECK_EQ(ibv_next_poll(cq), 0);
  ibv_end_poll(cq);
  CHECK_EQ(second.shadow(), "5 defined, 11 undefined");
}

}  // namespace
}  // namespace datapath
