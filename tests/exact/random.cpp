// Three processes make random transfers, and every byte's state must be as in a plain model.
// Each sleeps unless it has an order to carry out, so most records wait to be applied.

#include <sys/socket.h>
#include <valgrind/memcheck.h>

#include <algorithm>
#include <array>
#include <random>

#include "tests/exact/node.h"

namespace exact {
namespace {

constexpr size_t kProcesses = 3, kArena = 300000, kSteps = 1500, kMostInline = 64;

struct Part {
  uint32_t offset, length;
};

// 0xff for each undefined byte, as Memcheck gives it.
using States = std::vector<uint8_t>;

struct Order {
  enum Kind { kDefine, kPoison, kStripe, kReceive, kTakeReceive, kPost, kShow, kEnd } kind;
  std::array<Part, 2> parts;
  uint32_t peer;
  ibv_wr_opcode opcode;
  unsigned flags;
  // For a stripe, the distance between poisoned bytes.
  uint32_t remote_offset;
};

void serve(const Line& line) {
  Rig rig;
  const Region arena(rig.pd, kArena);
  // To each process, itself included.
  std::array<ibv_qp*, kProcesses> qps;
  std::array<uint64_t, kProcesses> addresses, keys;
  line.put(arena.address());
  line.put(arena.mr->rkey);
  for (ibv_qp*& qp : qps) line.put((qp = rig.create_qp(rig.init_attr()))->qp_num);
  for (size_t peer = 0; peer < kProcesses; ++peer) {
    addresses[peer] = line.get();
    keys[peer] = line.get();
    rig.bring_up(qps[peer], line.get());
  }

  for (Order order{};;) {
    line.put(0);
    CHECK_EQ(recv(line.fd, &order, sizeof order, MSG_WAITALL), sizeof order);
    const auto [offset, length] = order.parts[0];
    ibv_sge entries[] = {arena.entry(length, offset),
                         arena.entry(order.parts[1].length, order.parts[1].offset)};
    switch (order.kind) {
      case Order::kDefine:
        memset(arena.data + offset, 1, length);
        break;
      case Order::kPoison:
        poison({arena.data + offset, length});
        break;
      case Order::kStripe:
        for (size_t at = 0; at < length; at += order.remote_offset)
          poison({arena.data + offset + at, 1});
        break;
      case Order::kReceive:
        post_receive(qps[order.peer], entries, 2);
        break;
      case Order::kTakeReceive:
        take(rig.receive_cq);
        break;
      case Order::kPost: {
        Request request(order.opcode, entries[0]);
        if (entries[1].length != 0) request.add(entries[1]);
        request.at(addresses[order.peer] + order.remote_offset, keys[order.peer]);
        request.flags(IBV_SEND_SIGNALED | order.flags).post(qps[order.peer]);
        take(rig.cq);
        break;
      }
      case Order::kShow: {
        States states(kArena);
        CHECK_EQ(VALGRIND_GET_VBITS(arena.data, states.data(), kArena), 1);
        CHECK_EQ(send(line.fd, states.data(), kArena, 0), kArena);
        break;
      }
      case Order::kEnd:
        return line.put(0);
    }
  }
}

class Trial {
 public:
  explicit Trial(unsigned seed) : random_(seed) {
    std::array<std::array<uint64_t, 2 + kProcesses>, kProcesses> cards;
    for (auto& card : cards) {
      peers_.emplace_back(serve);
      for (uint64_t& word : card) word = peers_.back().get();
    }
    for (size_t own = 0; own < kProcesses; ++own) {
      for (const auto& card : cards) {
        for (const uint64_t word : {card[0], card[1], card[2 + own]}) peers_[own].put(word);
      }
    }
    for (const Peer& peer : peers_) peer.get();
    model_.fill(States(kArena));
  }

  void run() {
    for (step_ = 0; step_ < kSteps; ++step_) {
      const size_t action = below(100), who = below(kProcesses);
      if (action < 25) {
        change(who);
      } else if (action < 90) {
        transfer(who, below(kProcesses));
      } else if (action < 97) {
        add(who, below(kProcesses));
      } else {
        compare(who);
      }
    }
    for (size_t who = 0; who < kProcesses; ++who) {
      compare(who);
      order(who, {Order::kEnd});
      peers_[who].join();
    }
  }

 private:
  uint32_t below(size_t end) { return random_() % end; }
  uint32_t any_length() { return 1 + below(size_t{2} << below(17)); }
  // In one half of the arena.
  Part part_in(size_t half, uint32_t length) {
    return {static_cast<uint32_t>(half * kArena / 2 + below(kArena / 2 - length + 1)), length};
  }
  // Two that do not overlap, in either order.
  std::array<Part, 2> list_in(size_t half, uint32_t length) {
    const uint32_t first = 1 + below(length), gap = below(100);
    const uint32_t start = part_in(half, length + gap).offset, second = length - first;
    if (below(2)) return {{{start, first}, {start + first + gap, second}}};
    return {{{start + second + gap, first}, {start, second}}};
  }

  void order(size_t who, const Order& order) {
    CHECK_EQ(send(peers_[who].fd, &order, sizeof order, 0), sizeof order);
    if (order.kind != Order::kShow) peers_[who].get();
  }

  void change(size_t who) {
    const auto kind = static_cast<Order::Kind>(below(3));
    const Part part = part_in(below(2), any_length());
    const uint32_t stride = kind == Order::kStripe ? 2 + below(100) : 1;
    order(who, {.kind = kind, .parts = {part}, .remote_offset = stride});
    uint8_t* states = model_[who].data() + part.offset;
    if (stride == 1) memset(states, kind == Order::kDefine ? 0 : 0xff, part.length);
    for (size_t at = 0; stride != 1 && at < part.length; at += stride) states[at] = 0xff;
  }

  void transfer(size_t from, size_t to) {
    const ibv_wr_opcode opcode =
        std::array{IBV_WR_SEND, IBV_WR_RDMA_WRITE, IBV_WR_RDMA_READ}[below(3)];
    const uint32_t length = any_length();
    // Within one process the two must not overlap.
    const size_t source_half = below(2), target_half = from == to ? 1 - source_half : below(2);
    std::array<Part, 2> source = list_in(source_half, length),
                        target = list_in(target_half, length);
    if (opcode == IBV_WR_RDMA_READ) {
      source = {part_in(source_half, length)};
      order(to, {Order::kPost, target, static_cast<uint32_t>(from), opcode, 0, source[0].offset});
    } else {
      if (opcode == IBV_WR_SEND) {
        order(to, {Order::kReceive, target, static_cast<uint32_t>(from)});
      } else {
        target = {part_in(target_half, length)};
      }
      const unsigned flags = length <= kMostInline && below(2) ? IBV_SEND_INLINE : 0;
      order(from,
            {Order::kPost, source, static_cast<uint32_t>(to), opcode, flags, target[0].offset});
      if (opcode == IBV_WR_SEND) order(to, {Order::kTakeReceive});
    }

    States message;
    for (const auto [offset, size] : source) {
      message.insert(message.end(), &model_[from][offset], &model_[from][offset] + size);
    }
    std::copy_n(message.data(), target[0].length, &model_[to][target[0].offset]);
    std::copy_n(message.data() + target[0].length, target[1].length, &model_[to][target[1].offset]);
  }

  void add(size_t requester, size_t owner) {
    const Part answer = part_in(0, 8);
    const uint32_t word = part_in(1, 8).offset / 8 * 8;
    order(requester, {Order::kPost,
                      {answer},
                      static_cast<uint32_t>(owner),
                      IBV_WR_ATOMIC_FETCH_AND_ADD,
                      0,
                      word});
    uint8_t* states = &model_[owner][word];
    std::copy_n(states, 8, &model_[requester][answer.offset]);
    std::fill(std::find(states, states + 8, 0xff), states + 8, 0xff);
  }

  void compare(size_t who) {
    order(who, {Order::kShow});
    States states(kArena);
    CHECK_EQ(recv(peers_[who].fd, states.data(), kArena, MSG_WAITALL), kArena);
    peers_[who].get();
    if (states == model_[who]) return;
    const auto offset =
        std::mismatch(states.begin(), states.end(), model_[who].begin()).first - states.begin();
    fail("process " + std::to_string(who) + " differs at offset " + std::to_string(offset) +
         " after step " + std::to_string(step_));
  }

  std::mt19937 random_;
  std::vector<Peer> peers_;
  std::array<States, kProcesses> model_;
  size_t step_ = 0;
};

// UVERBSCHECK_SEEDS=N tries more.
CASES(seeds) {
  const char* wanted = getenv("UVERBSCHECK_SEEDS");
  for (int seed = 1; seed <= (wanted ? atoi(wanted) : 3); ++seed) {
    add_case("random_transfers_with_seed_" + std::to_string(seed), [seed] { Trial(seed).run(); });
  }
}

}  // namespace
}  // namespace exact
