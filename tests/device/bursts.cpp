// Requests that are posted at once share their system calls, and must act as if they did not.
#include <sys/mman.h>
#include <unistd.h>

#include "tests/device/rig.h"

namespace device {
namespace {

constexpr size_t kWord = sizeof(uint64_t);

// With one ring of the doorbell.
void post_together(std::vector<Request> requests, ibv_qp* qp) {
  for (size_t index = 1; index < requests.size(); ++index) {
    requests[index].wr.sg_list = requests[index].entries;
    requests[index - 1].wr.next = &requests[index].wr;
  }
  requests[0].post(qp);
}

void run_together(const Rig& rig, const std::vector<Request>& requests) {
  post_together(requests, rig.a);
  for (size_t count = requests.size(); count != 0; --count) take(rig.cq);
}

Request write_word(const Region& from, int64_t source, const Region& to, int64_t target) {
  return Request(IBV_WR_RDMA_WRITE, from.entry(kWord, source * kWord)).at(to, target * kWord);
}

Request read_word(const Region& from, int64_t source, const Region& to, int64_t target) {
  return Request(IBV_WR_RDMA_READ, to.entry(kWord, target * kWord)).at(from, source * kWord);
}

void number_words(const Region& region, uint64_t first = 100) {
  for (size_t index = 0; index < region.size / kWord; ++index) region.word(index) = first + index;
}

CASE(a_burst_of_sends_fills_each_receive) {
  constexpr int64_t kCount = 50, kLength = 150;
  for (const bool shared : {false, true}) {
    Rig rig;
    ibv_qp_init_attr attr = rig.init_attr();
    if (shared) attr.srq = rig.create_srq(63, 4);
    rig.open(attr);
    // Three times, so that it crosses the ends of the queues.
    for (int round = 0; round < 3; ++round) {
      memset(rig.target.data, 0, rig.target.size);
      std::vector<Request> sends;
      for (int64_t index = 0; index < kCount; ++index) {
        const int64_t offset = (round == 1 ? kCount - 1 - index : index) * kLength;
        post_receive(rig.b, rig.target.entry(kLength, offset), index);
        sends.emplace_back(IBV_WR_SEND, rig.source.entry(kLength, offset));
      }
      run_together(rig, sends);
      for (int index = 0; index < kCount; ++index) CHECK_EQ(take(rig.receive_cq).wr_id, index);
      CHECK(rig.target.holds(kCount * kLength));
    }
  }
}

CASE(a_source_is_read_anew_for_each_burst) {
  const Rig rig(IBV_QPT_RC);
  for (const uint64_t first : {100, 5000}) {
    number_words(rig.source, first);
    std::vector<Request> writes;
    writes.reserve(6);
    for (int index = 0; index < 6; ++index)
      writes.push_back(write_word(rig.source, 2 + index / 2, rig.target, index));
    run_together(rig, writes);
    for (int index = 0; index < 6; ++index) CHECK_EQ(rig.target.word(index), first + 2 + index / 2);
  }
}

CASE(the_last_of_short_and_long_writes_wins) {
  const Rig rig(IBV_QPT_RC);
  number_words(rig.source);
  run_together(rig,
               {write_word(rig.source, 9, rig.target, 0), write_word(rig.source, 9, rig.target, 1),
                rig.request(IBV_WR_RDMA_WRITE, kPage), write_word(rig.source, 7, rig.target, 2),
                write_word(rig.source, 8, rig.target, 2)});
  CHECK(rig.target.word(0) == 100 && rig.target.word(1) == 101 && rig.target.word(2) == 108);
}

CASE(reads_and_atomics_see_the_writes_before_them) {
  const Rig rig(IBV_QPT_RC);
  const Region answers(rig.pd, kPage);
  number_words(rig.source);
  run_together(rig,
               {write_word(rig.source, 0, rig.target, 0), write_word(rig.source, 1, rig.target, 1),
                read_word(rig.target, 1, answers, 0), write_word(rig.source, 2, rig.target, 2),
                write_word(rig.source, 3, rig.target, 3),
                Request(IBV_WR_ATOMIC_FETCH_AND_ADD, answers.entry(kWord, kWord))
                    .at(rig.target, 3 * kWord)
                    .operands(1000)});
  CHECK(answers.word(0) == 101 && answers.word(1) == 103 && rig.target.word(3) == 1103);
}

// The answer lands in the source's page under another address.
CASE(a_fenced_request_sends_what_a_read_has_brought) {
  const Rig rig(IBV_QPT_RC);
  const Region alias(rig.pd, kPage);
  const int file = memfd_create("page", 0);
  CHECK_EQ(ftruncate(file, kPage), 0);
  for (uint8_t* page : {rig.source.data, alias.data})
    CHECK(mmap(page, kPage, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) == page);
  rig.target.word(9) = 77;
  run_together(
      rig, {write_word(rig.source, 0, rig.target, 0), write_word(rig.source, 1, rig.target, 1),
            read_word(rig.target, 8, alias, 4), read_word(rig.target, 9, alias, 2),
            write_word(rig.source, 2, rig.target, 2).flags(IBV_SEND_SIGNALED | IBV_SEND_FENCE)});
  CHECK_EQ(rig.target.word(2), 77);
}

CASE(a_burst_passes_on_what_it_has_written) {
  const Rig rig(IBV_QPT_RC);
  number_words(rig.source);
  std::vector<Request> writes;
  writes.reserve(8);
  for (int index = 0; index < 8; ++index)
    writes.push_back(write_word(rig.source, index, rig.source, index + 1));
  run_together(rig, writes);
  CHECK(rig.source.word(8) == 100 && rig.source.word(9) == 109);
}

CASE(a_fault_in_a_burst_fails_its_own_request) {
  const int64_t kLast = kPage / kWord - 1;
  for (const bool of_source : {false, true}) {
    const Rig rig(IBV_QPT_RC);
    number_words(rig.source);
    std::vector<Request> writes;
    for (int64_t index = kLast - 3; index <= kLast + 2; ++index)
      writes.push_back(write_word(rig.source, index, rig.target, index));
    run_together(rig, writes);
    memset(rig.target.data, 0, rig.target.size);
    CHECK_EQ(mprotect((of_source ? rig.source : rig.target).data + kPage, kPage, PROT_NONE), 0);

    post_together(writes, rig.a);
    for (int64_t index = kLast - 3; index <= kLast; ++index) {
      take(rig.cq);
      CHECK_EQ(rig.target.word(index), 100 + index);
    }
    take(rig.cq, of_source ? IBV_WC_LOC_PROT_ERR : IBV_WC_REM_ACCESS_ERR);
    take(rig.cq, IBV_WC_WR_FLUSH_ERR);
  }
}

CASE(an_srq_limit_counts_receives_that_were_posted_lately) {
  Rig rig;
  ibv_qp_init_attr attr = rig.init_attr();
  attr.srq = rig.create_srq(15);
  rig.open(attr);
  for (int id = 0; id < 4; ++id) post_receive(rig.b, rig.target.entry(8));
  ibv_srq_attr limit = {0, 0, 3};
  CHECK_EQ(ibv_modify_srq(attr.srq, &limit, IBV_SRQ_LIMIT), 0);
  for (int round = 0; round < 40; ++round) {
    rig.run(rig.request(IBV_WR_SEND));
    take(rig.receive_cq);
    post_receive(rig.b, rig.target.entry(8));
  }
  CHECK(!rig.has_event());
}

// Far from any that has rung, and among more than one look takes in.
CASE(scale_an_overwritten_ring_is_found_among_idle_qps) {
  constexpr int kQps = 600;
  Rig rig(IBV_QPT_RC);
  ibv_qp* qps[kQps];
  for (ibv_qp*& qp : qps) {
    qp = rig.create_qp();
    rig.bring_up(qp, qp->qp_num);
  }
  Request write = rig.request(IBV_WR_RDMA_WRITE);
  for (int index = kQps - 1; index >= 0; index -= 37) {
    write.post(qps[index]);
    write.post(rig.a);
    take(rig.cq);
    take(rig.cq);
    // A command does not overtake it.
    write.post(qps[(index + 300) % kQps]);
    write.post(rig.a);
    state_of(rig.a);
    ibv_wc got[2];
    CHECK_EQ(ibv_poll_cq(rig.cq, 2, got), 2);
  }
}

}  // namespace
}  // namespace device
