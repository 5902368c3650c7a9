// Accesses to the buffers of requests in flight, each beside the legal program most like it.

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "tests/datapath/link.h"

namespace datapath {
namespace {

constexpr const char* kPostedReceive = "Access to the buffer of a posted receive";

struct Flight : Link {
  Flight() { remote.fill(); }

  void start(ibv_wr_opcode opcode, ibv_sge entry, unsigned flags = IBV_SEND_SIGNALED) const {
    ibv_send_wr wr = request(opcode, &entry, remote, 42);
    if (opcode == IBV_WR_RDMA_WRITE_WITH_IMM || opcode == IBV_WR_SEND_WITH_IMM) wr.imm_data = 0;
    wr.send_flags = flags;
    post(sender, wr);
  }
  void write_unsignalled() { start(IBV_WR_RDMA_WRITE, buffer.fill().entry(0, 64), 0); }

  Buffer remote{*this, 3 * kPage, kFullAccess};
  Buffer buffer{*this, 3 * kPage};
};

CASES(sources) {
  const std::pair<const char*, ibv_wr_opcode> opcodes[] = {
      {"SEND", IBV_WR_SEND},
      {"SEND_WITH_IMM", IBV_WR_SEND_WITH_IMM},
      {"RDMA_WRITE", IBV_WR_RDMA_WRITE},
      {"RDMA_WRITE_WITH_IMM", IBV_WR_RDMA_WRITE_WITH_IMM}};
  for (const auto& [name, opcode] : opcodes) {
    add_case(std::string("source_written_in_flight_") + name, [name = name, opcode = opcode] {
      Flight run;
      run.start(opcode, run.buffer.fill().entry(8, 64));
      expect_error(kWrittenInFlight, "writes 1 byte(s) at offset 63 of the 64 bytes");
      expect_error(kWrittenInFlight,
                   std::string("The IBV_WR_") + name + " with wr_id 0x2a (42) was posted to QP");
      store_to(run.buffer.bytes, 71);
    });
  }
}

CASE(source_is_read_and_its_neighbours_are_written) {
  Flight run;
  run.start(IBV_WR_RDMA_WRITE, run.buffer.fill().entry(8, 64));
  load_from(run.buffer.bytes, 8);
  store_to(run.buffer.bytes, 7);
  store_to(run.buffer.bytes, 72);
}

CASE(source_written_after_its_completion) {
  Flight run;
  run.start(IBV_WR_RDMA_WRITE, run.buffer.fill().entry());
  expect_successes(run, 1);
  run.buffer.fill();
}

CASE(source_written_when_the_device_is_done_but_the_program_has_only_slept) {
  Flight run;
  run.start(IBV_WR_RDMA_WRITE, run.buffer.fill().entry());
  usleep(20000);
  expect_error(kWrittenInFlight);
  store_to(run.buffer.bytes);
}

CASE(source_of_an_inline_send_is_free_at_once) {
  Flight run;
  run.start(IBV_WR_RDMA_WRITE, run.buffer.fill().entry(0, 32), IBV_SEND_INLINE);
  store_to(run.buffer.bytes);
  run.deregister(run.buffer.mr);
  run.buffer.free_memory();
}

CASE(source_of_a_refused_request_is_free_at_once) {
  Flight run;
  std::vector<ibv_sge> too_many(200, run.buffer.fill().entry(0, 1));
  ibv_send_wr wr = request(IBV_WR_SEND, too_many.data(), 200), *bad = nullptr;
  CHECK(ibv_post_send(run.sender, &wr, &bad) != 0);
  store_to(run.buffer.bytes);
}

CASE(source_written_in_its_second_entry) {
  Flight run;
  ibv_sge entries[] = {run.source.entry(0, 8), run.buffer.fill().entry(2 * kPage, 8)};
  post(run.sender, request(IBV_WR_SEND, entries, 2));
  expect_error(kWrittenInFlight, "at offset 0 of the 8 bytes");
  store_to(run.buffer.bytes, 2 * kPage);
}

CASE(source_written_by_a_store_that_starts_on_the_page_before) {
  Flight run;
  const size_t boundary = 2 * kPage - run.buffer.bytes.address() % kPage;
  run.start(IBV_WR_RDMA_WRITE, run.buffer.fill().entry(boundary, 8));
  expect_error(kWrittenInFlight, "writes 3 byte(s) at offset 0");
  const uint64_t word = 0;
  memcpy(run.buffer.bytes.data + boundary - 5, &word, sizeof word);
}

CASE(source_posted_twice_is_needed_until_the_second_completion) {
  Flight run;
  for (int i = 0; i < 2; ++i) run.start(IBV_WR_RDMA_WRITE, run.source.entry());
  expect_successes(run, 1);
  expect_error(kWrittenInFlight);
  store_to(run.source.bytes);
  expect_successes(run, 1);
  store_to(run.source.bytes, 2000);
  CHECK_EQ(error_count(), 1);
}

CASE(source_overwritten_by_memcpy_is_one_error) {
  Flight run;
  run.start(IBV_WR_RDMA_WRITE, run.buffer.fill().entry());
  expect_error(kWrittenInFlight);
  memcpy(run.buffer.bytes.data, run.source.bytes.data, run.source.bytes.size);
  CHECK_EQ(error_count(), 1);
}

CASE(source_overwritten_by_a_system_call) {
  Flight run;
  const int zeros = open("/dev/zero", O_RDONLY);
  run.start(IBV_WR_RDMA_WRITE, run.buffer.fill().entry());
  expect_error(kWrittenInFlight, "Syscall param read(buf) writes 16 byte(s)");
  CHECK_EQ(read(zeros, run.buffer.bytes.data, 16), 16);
}

CASE(source_logged_by_a_system_call) {
  Flight run;
  run.start(IBV_WR_RDMA_WRITE, run.buffer.fill().entry());
  CHECK_EQ(write(open("/dev/null", O_WRONLY), run.buffer.bytes.data, 16), 16);
}

// Its pages stay watched for a while after the first request.
CASE(large_source_is_judged_anew_at_each_post) {
  Link link;
  Buffer large(link, 200 * kPage), remote(link, 200 * kPage, kFullAccess);
  ibv_sge entry = large.entry();
  for (const size_t filled : {large.bytes.size, size_t{1}, large.bytes.size}) {
    large.fill(filled);
    CHECK_EQ(error_count(), 0);
    post(link.sender, request(IBV_WR_RDMA_WRITE, &entry, remote));
    expect_successes(link, 1);
  }
  post(link.sender, request(IBV_WR_RDMA_WRITE, &entry, remote));
  expect_error(kWrittenInFlight);
  store_to(large.bytes, large.bytes.size - 1);
}

CASE(one_source_in_flight_among_many) {
  Flight run;
  run.buffer.fill();
  for (size_t i = 0; i < 60; ++i)
    run.start(IBV_WR_RDMA_WRITE, run.buffer.entry(200 * i, 1 + 3 * i));
  expect_successes(run, 30);
  for (size_t i = 0; i < 60; ++i) store_to(run.buffer.bytes, 200 * i + (i < 30 ? 0 : 1 + 3 * i));
  CHECK_EQ(error_count(), 0);
  expect_error(kWrittenInFlight, "at offset 90 of the 91 bytes");
  store_to(run.buffer.bytes, 200 * 30 + 90);
}

using Wait = void (*)(Flight&);

void ask_a_pipe(Flight& /*run*/) {
  int ends[2];
  char byte = 0;
  CHECK(pipe(ends) == 0 && write(ends[1], &byte, 1) == 1 && read(ends[0], &byte, 1) == 1);
}

void await_a_remote_write(Flight& run) {
  const volatile uint8_t* flag = run.remote.bytes.data + 2 * kPage;
  ibv_sge entry = run.source.entry(0, 1);
  ibv_send_wr wr = request(IBV_WR_RDMA_WRITE, &entry, run.remote);
  wr.wr.rdma.remote_addr += 2 * kPage;
  wr.send_flags = 0;
  store_to(run.source.bytes);
  post(run.receiver, wr);
  while (*flag != 7) sched_yield();
}

CASES(unsignalled_sources) {
  const std::pair<const char*, Wait> answers[] = {
      {"a_later_completion",
       [](Flight& run) {
         run.start(IBV_WR_RDMA_WRITE, run.source.entry());
         expect_successes(run, 1);
       }},
      {"a_message",
       [](Flight& run) {
         post_receive(run.sender, {run.buffer.entry(kPage, 8)});
         run.send_defined(8, run.receiver);
         expect_successes(run, 1);
       }},
      {"a_remote_write", await_a_remote_write},
      {"a_word_on_a_pipe", ask_a_pipe},
      {"a_signal",
       [](Flight&) {
         signal(SIGUSR2, [](int) {});
         raise(SIGUSR2);
       }},
      {"a_flush", [](Flight& run) { run.move(run.sender, IBV_QPS_ERR); }},
      {"a_reset", [](Flight& run) { run.move(run.sender, IBV_QPS_RESET); }},
      {"destruction", [](Flight& run) { run.destroy(run.sender); }}};
  for (const auto& [name, wait] : answers) {
    add_case(std::string("unsignalled_source_is_free_after_") + name, [wait = wait] {
      Flight run;
      run.write_unsignalled();
      wait(run);
      store_to(run.buffer.bytes);
    });
  }
  const std::pair<const char*, Wait> no_answers[] = {
      {"nothing", [](Flight&) {}},
      {"an_empty_poll",
       [](Flight& run) {
         ibv_wc completion;
         CHECK_EQ(ibv_poll_cq(run.cq, 1, &completion), 0);
       }},
      {"printing", [](Flight&) { CHECK_EQ(write(STDOUT_FILENO, "\n", 1), 1); }},
      {"a_completion_of_another_qp", [](Flight& run) {
         ibv_sge entry = run.source.entry();
         post(run.receiver, request(IBV_WR_RDMA_WRITE, &entry, run.remote));
         expect_successes(run, 1);
       }}};
  for (const auto& [name, wait] : no_answers) {
    add_case(std::string("unsignalled_source_is_needed_after_") + name, [wait = wait] {
      Flight run;
      run.write_unsignalled();
      wait(run);
      expect_error(kWrittenInFlight, "unsignalled IBV_WR_RDMA_WRITE");
      store_to(run.buffer.bytes);
    });
  }
}

CASE(unsignalled_source_is_needed_after_an_earlier_answer) {
  Flight run;
  run.write_unsignalled();
  ask_a_pipe(run);
  run.write_unsignalled();
  CHECK_EQ(error_count(), 0);
  expect_error(kWrittenInFlight);
  store_to(run.buffer.bytes);
}

CASES(flags_in_memory) {
  for (const bool shared : {false, true}) {
    add_case(shared ? "unsignalled_source_is_free_after_a_look_at_shared_memory"
                    : "unsignalled_source_is_needed_after_a_look_at_private_memory",
             [=] {
               Flight run;
               const Bytes flag = map_pages(1, nullptr, shared ? MAP_SHARED : 0);
               run.write_unsignalled();
               load_from(flag);
               if (!shared) expect_error(kWrittenInFlight);
               store_to(run.buffer.bytes);
             });
  }
}

CASES(remapped_flags) {
  for (const bool shared : {true, false}) {
    for (const bool moves : {true, false}) {
      const std::string name = std::string("unsignalled_source_is_") +
                               (shared ? "free" : "needed") + "_after_a_look_at_" +
                               (shared ? "shared" : "private") + "_memory_that_" +
                               (moves ? "moved" : "grew");
      add_case(name, [=] {
        Flight run;
        const int file = memfd_create("flags", 0);
        CHECK_EQ(ftruncate(file, 2 * kPage), 0);
        uint8_t* first = map_pages(1, map_pages(2).data, shared ? MAP_SHARED : 0, file).data;
        uint8_t* second = first + kPage;
        CHECK_EQ(munmap(second, kPage), 0);
        if (moves) {
          CHECK(mremap(first, kPage, kPage, MREMAP_MAYMOVE | MREMAP_FIXED, second) == second);
        } else {
          CHECK(mremap(first, kPage, 2 * kPage, 0) == first);
        }
        run.write_unsignalled();
        load_from({second, kPage});
        if (!shared) expect_error(kWrittenInFlight);
        store_to(run.buffer.bytes);
      });
    }
  }
}

// The answer lands in the buffer that the question left from.
void bounce_in_place(bool waits) {
  Flight run;
  Buffer ball(run, kPage, kFullAccess);
  volatile uint8_t* flag = ball.fill().bytes.data + 1000;
  store_to(run.source.bytes, 1000);
  run.start(IBV_WR_RDMA_WRITE, ball.entry(), 0);
  if (waits) {
    ibv_sge entry = run.source.entry();
    post(run.receiver, request(IBV_WR_RDMA_WRITE, &entry, ball));
    while (*flag != 7) sched_yield();
  } else {
    expect_error(kWrittenInFlight);
  }
  *flag = *flag + 1;
}

CASE(source_that_the_peer_has_overwritten_is_free) {
  bounce_in_place(true);
}

CASE(source_that_peers_may_write_is_incremented) {
  bounce_in_place(false);
}

CASES(results) {
  const std::pair<const char*, ibv_wr_opcode> opcodes[] = {
      {"RDMA_READ", IBV_WR_RDMA_READ},
      {"ATOMIC_FETCH_AND_ADD", IBV_WR_ATOMIC_FETCH_AND_ADD},
      {"ATOMIC_CMP_AND_SWP", IBV_WR_ATOMIC_CMP_AND_SWP}};
  for (const auto& [name, opcode] : opcodes) {
    add_case(std::string("result_touched_in_flight_") + name, [name = name, opcode = opcode] {
      Flight run;
      run.start(opcode, run.buffer.fill().entry(0, 8));
      ask_a_pipe(run);
      expect_error(kReadInFlight, std::string("IBV_WR_") + name);
      load_from(run.buffer.bytes, 7);
      expect_error(kWrittenInFlight, std::string("IBV_WR_") + name);
      store_to(run.buffer.bytes);
    });
    add_case(std::string("result_touched_after_its_completion_") + name, [opcode = opcode] {
      Flight run;
      run.start(opcode, run.buffer.fill().entry(0, 8));
      load_from(run.buffer.bytes, 8);
      expect_successes(run, 1);
      load_from(run.buffer.bytes, 7);
      store_to(run.buffer.bytes);
    });
  }
}

CASE(result_read_by_a_system_call) {
  Flight run;
  run.start(IBV_WR_RDMA_READ, run.buffer.fill().entry());
  expect_error(kReadInFlight, "Syscall param write(buf) reads 16 byte(s)");
  CHECK_EQ(write(open("/dev/null", O_WRONLY), run.buffer.bytes.data, 16), 16);
}

CASE(result_sent_on_inline) {
  Flight run;
  run.start(IBV_WR_RDMA_READ, run.buffer.fill().entry(0, 8));
  expect_error(kReadInFlight);
  run.start(IBV_WR_RDMA_WRITE, run.buffer.entry(0, 8), IBV_SEND_INLINE);
}

CASE(unsignalled_result_read_after_a_later_completion) {
  Flight run;
  run.start(IBV_WR_RDMA_READ, run.buffer.entry(0, 8), 0);
  run.start(IBV_WR_RDMA_READ, run.buffer.entry(8, 8));
  expect_successes(run, 1);
  load_from(run.buffer.bytes);
}

// As mlx5 does with a result that came in its completion.
CASE(result_written_by_the_provider_in_a_poll) {
  Flight run;
  static Bytes result;
  result = run.buffer.bytes;
  run.context->ops.poll_cq = [](ibv_cq*, int, ibv_wc*) {
    memcpy(result.data, "result", 7);
    return 0;
  };
  // A new QP has the tool look at the context again.
  run.connected_pair();
  run.start(IBV_WR_RDMA_READ, run.buffer.entry(0, 8));
  ibv_wc completion;
  CHECK_EQ(ibv_poll_cq(run.cq, 1, &completion), 0);
}

void spin_on_a_receive() {
  Flight run;
  const volatile uint8_t* last = run.buffer.fill().bytes.data + 63;
  store_to(run.source.bytes, 63);
  post_receive(run.receiver, {run.buffer.entry(0, 64)}, 9);
  run.send_defined(64);
  while (*last != 7) sched_yield();
  store_to(run.buffer.bytes);
  run.buffer.free_memory();
}

CASE(receive_is_spun_on_and_freed_unpolled) {
  spin_on_a_receive();
}

CASE(strict_receive_is_spun_on) {
  expect_error(kPostedReceive, "reads 1 byte(s) at offset 63");
  expect_error(kPostedReceive, "writes 1 byte(s) at offset 0");
  expect_log("The receive with wr_id 0x9 (9) was posted to QP");
  spin_on_a_receive();
}

CASE(strict_receive_is_used_after_its_completion) {
  Flight run;
  post_receive(run.receiver, {run.buffer.entry(0, 64)});
  post_receive(run.receiver, {run.buffer.entry(64, 64)});
  run.send_defined(64);
  expect_successes(run, 1);
  load_from(run.buffer.bytes, 63);
  store_to(run.buffer.bytes, 63);
}

CASE(strict_receive_on_an_srq_is_written) {
  Link link(IBV_QPT_RC, use_shared_queue);
  const Buffer inbox(link, 8);
  post_receive(link.receiver, {inbox.entry()});
  expect_error(kPostedReceive, "was posted to SRQ");
  store_to(inbox.bytes);
}

CASE(noinflight_buffers_are_not_judged_but_their_mrs_are) {
  Flight run;
  run.write_unsignalled();
  store_to(run.buffer.bytes);
  run.start(IBV_WR_RDMA_READ, run.source.entry());
  load_from(run.source.bytes);
  run.source.free_memory();
  CHECK_EQ(error_count(), 0);
  expect_error(kMrInFlight);
  run.deregister(run.buffer.mr);
}

CASE(buffers_in_flight_are_a_forked_childs_own) {
  Flight run;
  run.write_unsignalled();
  CHECK_EQ(errors_in_a_child([&] { store_to(run.buffer.bytes); }), 0);
  run.write_unsignalled();
  expect_error(kWrittenInFlight);
  store_to(run.buffer.bytes);
}

}  // namespace
}  // namespace datapath
