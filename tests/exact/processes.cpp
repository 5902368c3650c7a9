// Processes that spin, sleep, forward, fork, exec and die.

#include <sched.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <thread>

#include "dma-exchange/exchange.h"
#include "tests/exact/node.h"

namespace exact {
namespace {

// For a peer with nothing to do but to hold memory. It checks that when told to end.
Peer sleeper(const std::function<void(const Region&)>& before,
             const std::function<void(const Region&)>& after) {
  return Peer([&](const Line& line) {
    Rig rig;
    const Region memory(rig.pd, 16 * kPage);
    before(memory);
    const Connection connection(rig, line, memory.mr);
    line.get();
    after(memory);
  });
}

void finish(const Peer& peer) {
  peer.put(0);
  peer.join();
}

// Each round's flag follows 8 bytes of data. The target answers by RDMA too, so it makes no system
// call.
CASE(target_spins_on_a_flag) {
  constexpr size_t kRounds = 300, kSlot = 16;
  const auto spin = [](const uint8_t& flag, uint8_t value) {
    while (static_cast<const volatile uint8_t&>(flag) != value) continue;
  };
  const Peer writer([&](const Line& line) {
    Rig rig;
    const Connection connection(rig, line, rig.target.mr);
    rig.source.fill();
    poison(bytes_of(rig.source).first(1));
    rig.source.data[8] = 1;
    for (size_t round = 0; round < kRounds; ++round) {
      connection.run(IBV_WR_RDMA_WRITE, rig.source.entry(9), round * kSlot);
      while (static_cast<volatile uint8_t*>(rig.target.data)[round] == 0) sched_yield();
    }
  });
  Rig rig;
  poison(bytes_of(rig.target));
  for (size_t round = 0; round < kRounds; ++round) define({rig.target.data + round * kSlot + 8, 1});
  rig.source.fill();
  const Connection connection(rig, writer, rig.target.mr);
  for (size_t round = 0; round < kRounds; ++round) {
    uint8_t* slot = rig.target.data + round * kSlot;
    spin(slot[8], 1);
    // A store must win over what has just arrived.
    slot[0] = 0;
    CHECK_EQ(errors_from_using(slot + 7), 0);
    CHECK_EQ(shadow_of({slot, kSlot}), "9 defined, 7 undefined");
    connection.request(IBV_WR_RDMA_WRITE, rig.source.entry(1), round)
        .flags(round % 32 ? 0 : IBV_SEND_SIGNALED)
        .post(connection.qp);
    if (round % 32 == 1) take(rig.cq);
  }
  writer.join();
}

CASE(thread_spins_while_another_posts) {
  const Rig rig(IBV_QPT_RC);
  rig.source.fill();
  poison(bytes_of(rig.target).first(8));
  std::thread watcher([&] {
    while (static_cast<volatile uint8_t*>(rig.target.data)[8] == 0) sched_yield();
    CHECK_EQ(errors_from_using(rig.target.data), 0);
  });
  rig.request(IBV_WR_RDMA_WRITE, 9).post(rig.a);
  watcher.join();
}

CASE(source_is_asleep) {
  const Peer source = sleeper([](const Region& memory) { poison(bytes_of(memory).from(10)); },
                              [](const Region&) {});
  Rig rig;
  const Connection connection(rig, source, rig.target.mr);
  wait_until_asleep(source);
  connection.run(IBV_WR_RDMA_READ, rig.target.entry(16));
  CHECK_EQ(shadow_at(rig.target, 0, 20), "10 defined, 6 undefined, 4 defined");
  finish(source);
}

// Writes every third byte, defined and undefined in turn, and reads all back.
void forward_through_a_sleeper(size_t writes) {
  const auto check = [writes](const Region& memory) {
    for (size_t index = 0; index < writes; ++index) {
      CHECK_EQ(is_defined({memory.data + 3 * index, 1}), index % 2 == 0);
      CHECK_EQ(is_defined({memory.data + 3 * index + 1, 2}), index % 2 == 1);
    }
  };
  const Peer relay = sleeper(
      [writes](const Region& memory) {
        for (size_t index = 0; index < writes; index += 2) poison({memory.data + 3 * index, 3});
      },
      check);
  Rig rig;
  const Region copy(rig.pd, 16 * kPage);
  poison(bytes_of(rig.source).from(1));
  const Connection connection(rig, relay, rig.target.mr);
  wait_until_asleep(relay);
  // The first pass gets each wrong, for the second to put right.
  for (const size_t pass : {1, 0}) {
    for (size_t index = 0; index < writes; ++index) {
      Request request =
          connection.request(IBV_WR_RDMA_WRITE, rig.source.entry(1, (index + pass) % 2), 3 * index);
      if (index % 32 == 31 || index + 1 == writes) {
        connection.run(request);
      } else {
        request.flags(0).post(connection.qp);
      }
    }
  }
  connection.run(IBV_WR_RDMA_READ, copy.entry(3 * writes));
  check(copy);
  finish(relay);
}

CASE(sleeper_forwards_what_it_has_not_seen) {
  forward_through_a_sleeper(10);
}

CASE(sleeper_forwards_more_than_its_mailbox_holds) {
  forward_through_a_sleeper(3 * dma_exchange::Mailbox::kSlots);
}

// The system call ends after the write has landed, so it has the last word.
CASE(system_call_overwrites_what_arrived_during_it) {
  const Peer target([](const Line& line) {
    Rig rig;
    const Connection connection(rig, line, rig.target.mr);
    CHECK_EQ(recv(line.fd, rig.target.data, 8, MSG_WAITALL), 8);
    CHECK_EQ(shadow_at(rig.target, 0, 16), "8 defined, 8 undefined");
  });
  Rig rig;
  poison(bytes_of(rig.source));
  const Connection connection(rig, target, rig.target.mr);
  wait_until_asleep(target);
  connection.run(IBV_WR_RDMA_WRITE, rig.source.entry(16));
  finish(target);
}

CASE(native_sender) {
  Rig rig;
  const Connection connection(rig, kParentLine, rig.source.mr);
  connection.run(IBV_WR_RDMA_WRITE, rig.source.entry(8));
  kParentLine.swap(0);
}

// Its earlier image was under the tool, and had the same process id.
CASE(bytes_from_outside_the_tool_arrive_defined) {
  const Peer sender([](const Line& line) {
    const Rig earlier;
    poison(bytes_of(earlier.source));
    become_native(line, "native_sender");
  });
  Rig rig;
  poison(bytes_of(rig.target));
  const Connection connection(rig, sender, rig.target.mr);
  sender.get();
  connection.run(IBV_WR_RDMA_READ, rig.target.entry(8, 16));
  CHECK_EQ(shadow_at(rig.target, 0, 32), "8 defined, 8 undefined, 8 defined, 8 undefined");
  finish(sender);
}

CASE(forked_child_takes_nothing_of_its_parents) {
  const Rig rig(IBV_QPT_RC);
  poison(bytes_of(rig.target));
  const Peer child([&](const Line& line) {
    line.get();
    CHECK_EQ(shadow_at(rig.target, 0, 8), "8 undefined");
    const Rig own(IBV_QPT_RC);
    poison(bytes_of(own.source).first(3));
    own.run(own.request(IBV_WR_RDMA_WRITE));
    CHECK_EQ(shadow_at(own.target, 0, 8), "3 undefined, 5 defined");
  });
  rig.run(rig.request(IBV_WR_RDMA_WRITE));
  finish(child);
  rig.run(rig.request(IBV_WR_RDMA_WRITE).at(rig.target, 8));
  CHECK_EQ(shadow_at(rig.target, 0, 20), "16 defined, 4 undefined");
}

CASE(peer_dies_with_records_waiting) {
  const Peer victim = sleeper([](const Region&) {}, [](const Region&) {});
  Rig rig(IBV_QPT_RC);
  const Connection connection(rig, victim, rig.target.mr);
  for (size_t index = 0; index < 2 * dma_exchange::Mailbox::kSlots; ++index) {
    connection.run(IBV_WR_RDMA_WRITE, rig.source.entry(1), 2 * index);
  }
  victim.kill();
  poison(bytes_of(rig.source).first(3));
  rig.run(rig.request(IBV_WR_RDMA_WRITE));
  CHECK_EQ(shadow_at(rig.target, 0, 8), "3 undefined, 5 defined");
}

CASE(exchange_outlasts_the_first_context_and_every_descriptor) {
  { const Verbs first; }
  for (int fd = 3; fd < 200; ++fd) close(fd);
  const Rig rig(IBV_QPT_RC);
  poison(bytes_of(rig.source).first(3));
  rig.run(rig.request(IBV_WR_RDMA_WRITE));
  CHECK_EQ(shadow_at(rig.target, 0, 8), "3 undefined, 5 defined");
}

CASE(memory_above_the_devices_reach_is_announced) {
  Rig rig(IBV_QPT_RC);
  void* high = mmap(reinterpret_cast<void*>(0x5000000000), kPage, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  CHECK(high != MAP_FAILED);
  const ibv_mr* mr = rig.register_memory({high, kPage}, kFullAccess);
  expect_log("where the device cannot read the shadow");
  poison(bytes_of(rig.source).first(3));
  rig.run(rig.request(IBV_WR_RDMA_WRITE).at(reinterpret_cast<uintptr_t>(high), mr->rkey));
  CHECK_EQ(shadow_of({high, 8}), "3 undefined, 5 defined");
  rig.run(
      Request(IBV_WR_RDMA_WRITE, {reinterpret_cast<uintptr_t>(high), 8, mr->lkey}).at(rig.target));
  CHECK_EQ(shadow_at(rig.target, 0, 8), "8 defined");
}

}  // namespace
}  // namespace exact
