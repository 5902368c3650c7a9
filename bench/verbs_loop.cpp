// verbs_loop KIND COUNT
//
// Repeats one kind of work. Prints the loop's seconds, and the resident pages after a tenth
// of it and at its end.

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <functional>
#include <map>
#include <random>
#include <span>
#include <string_view>
#include <vector>

#include "bench/rc_qp.h"

namespace {

constexpr int kDepth = 32, kAbandonedDepth = 512;
constexpr uint32_t kMessageSize = 4096;

// An RC QP connected to itself.
class Loopback {
 public:
  Loopback() {
    context_ = open_device();
    pd_ = ibv_alloc_pd(context_);
    cq_ = ibv_create_cq(context_, 2 * kDepth, nullptr, nullptr, 0);
    mr_ = register_buffers();
    qp_ = create_qp();
    connect_rc_qp(qp_, qp_->qp_num);
  }

  void modify(long count) {
    ibv_qp_attr attr = {};
    attr.qp_state = IBV_QPS_RTS;
    for (long i = 0; i < count; ++i) {
      require(!ibv_modify_qp(qp_, &attr, IBV_QP_STATE | IBV_QP_MIN_RNR_TIMER), "ibv_modify_qp");
    }
  }

  void post_and_poll(long requests) {
    const auto start = reinterpret_cast<uintptr_t>(memory_.data());
    exchange(requests, 2 * kDepth - 2, {start, kMessageSize, mr_->lkey},
             {start + kMessageSize, kMessageSize, mr_->lkey});
  }

  // Short messages, one at a time, into a receive of 100 MiB that the program has written to.
  void receive_into_a_big_buffer(long messages) {
    constexpr uint32_t kSize = 100 << 20;
    static std::vector<char> memory(kSize, 1);
    static const ibv_mr* big = register_memory(pd_, memory.data(), kSize, IBV_ACCESS_LOCAL_WRITE);
    exchange(2 * messages, 2, {reinterpret_cast<uintptr_t>(memory_.data()), 64, mr_->lkey},
             {reinterpret_cast<uintptr_t>(big->addr), kSize, big->lkey});
  }

  void register_a_huge_mapping(long times) {
    constexpr size_t kSize = size_t{4000} << 20;
    static void* start = mmap(nullptr, kSize, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    for (long i = 0; i < times; ++i) {
      require(!ibv_dereg_mr(register_memory(pd_, start, kSize, kWritable)), "ibv_dereg_mr");
    }
  }

  // No verbs: sorts random numbers, in memory that peers may write.
  void compute(long sorts) {
    std::vector<uint32_t> numbers(100000);
    ibv_mr* mr = register_memory(pd_, numbers.data(), std::span(numbers).size_bytes(), kWritable);
    std::minstd_rand random(sorts);
    for (long i = 0; i < sorts; ++i) {
      std::ranges::generate(numbers, std::ref(random));
      std::ranges::sort(numbers);
    }
    require(!ibv_dereg_mr(mr), "ibv_dereg_mr");
  }

  void access_beside_few_receives(long rounds) { access_beside_receives(100, rounds); }
  void access_beside_many_receives(long rounds) { access_beside_receives(100'000, rounds); }

  void create_and_destroy(long objects) {
    for (long i = 0; i < objects; i += 2) {
      require(!ibv_dereg_mr(register_buffers()), "ibv_dereg_mr");
      require(!ibv_destroy_qp(create_qp()), "ibv_destroy_qp");
    }
  }

  // Destroys QPs whose receive queues are full.
  void abandon_receives(long qps) {
    ibv_sge to = {reinterpret_cast<uintptr_t>(memory_.data()), kMessageSize, mr_->lkey};
    ibv_recv_wr receive = {1, nullptr, &to, 1}, *bad_receive = nullptr;
    for (long i = 0; i < qps; ++i) {
      ibv_qp* qp = create_rc_qp(pd_, cq_, kAbandonedDepth);
      connect_rc_qp(qp, qp->qp_num);
      for (int posted = 0; posted < kAbandonedDepth; ++posted) {
        require(!ibv_post_recv(qp, &receive, &bad_receive), "ibv_post_recv");
      }
      require(!ibv_destroy_qp(qp), "ibv_destroy_qp");
    }
  }

 private:
  // Updates words that lie between the buffers of posted receives, where each access is looked up.
  void access_beside_receives(size_t receives, long rounds) {
    constexpr size_t kStride = 128, kTouched = 100, kPerQp = 1000;
    static std::vector<uint8_t> pool;
    if (pool.empty()) {
      pool.resize(receives * kStride);
      const ibv_mr* mr = register_memory(pd_, pool.data(), pool.size(), IBV_ACCESS_LOCAL_WRITE);
      ibv_qp* qp = nullptr;
      for (size_t i = 0; i < receives; ++i) {
        if (i % kPerQp == 0) {
          qp = create_rc_qp(pd_, cq_, kPerQp);
          connect_rc_qp(qp, qp->qp_num);
        }
        ibv_sge to = {reinterpret_cast<uintptr_t>(&pool[i * kStride]), kStride / 2, mr->lkey};
        ibv_recv_wr receive = {i, nullptr, &to, 1}, *bad_receive = nullptr;
        require(!ibv_post_recv(qp, &receive, &bad_receive), "ibv_post_recv");
      }
      // The pool is freed at exit, and the receives must be gone by then.
      static ibv_context* context = context_;
      atexit([] { ibv_close_device(context); });
    }
    volatile uint8_t* gaps = pool.data() + kStride / 2;
    for (long round = 0; round < rounds; ++round) {
      for (size_t i = 0; i < kTouched; ++i) gaps[i * kStride] = gaps[i * kStride] + 1;
    }
  }

  // One call for each request.
  void exchange(long requests, int in_flight, ibv_sge from, ibv_sge to) {
    ibv_recv_wr receive = {1, nullptr, &to, 1}, *bad_receive = nullptr;
    ibv_send_wr send = {}, *bad_send = nullptr;
    send.sg_list = &from;
    send.num_sge = 1;
    send.opcode = IBV_WR_SEND;
    send.send_flags = IBV_SEND_SIGNALED;
    ibv_wc completions[kDepth];
    for (long posted = 0, completed = 0; completed < requests;) {
      for (; posted < requests && posted - completed < in_flight; posted += 2) {
        require(!ibv_post_recv(qp_, &receive, &bad_receive), "ibv_post_recv");
        require(!ibv_post_send(qp_, &send, &bad_send), "ibv_post_send");
      }
      const int count = ibv_poll_cq(cq_, kDepth, completions);
      require(count >= 0, "ibv_poll_cq");
      for (int i = 0; i < count; ++i)
        require(!completions[i].status, ibv_wc_status_str(completions[i].status));
      completed += count;
    }
  }

  ibv_mr* register_buffers() {
    return register_memory(pd_, memory_.data(), memory_.size(), IBV_ACCESS_LOCAL_WRITE);
  }

  ibv_qp* create_qp() { return create_rc_qp(pd_, cq_, 2 * kDepth); }

  std::vector<char> memory_ = std::vector<char>(2 * kMessageSize);
  ibv_context* context_;
  ibv_pd* pd_;
  ibv_cq* cq_;
  ibv_mr* mr_;
  ibv_qp* qp_;
};

const std::map<std::string_view, void (Loopback::*)(long)> kLoops = {
    {"abandon", &Loopback::abandon_receives},
    {"beside-few", &Loopback::access_beside_few_receives},
    {"beside-many", &Loopback::access_beside_many_receives},
    {"big-recv", &Loopback::receive_into_a_big_buffer},
    {"compute", &Loopback::compute},
    {"huge-rereg", &Loopback::register_a_huge_mapping},
    {"modify", &Loopback::modify},
    {"objects", &Loopback::create_and_destroy},
    {"post", &Loopback::post_and_poll}};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3 || !kLoops.contains(argv[1])) {
    fputs("usage: verbs_loop KIND COUNT\nkinds:", stderr);
    for (const auto& [kind, loop] : kLoops) fprintf(stderr, " %s", kind.data());
    fputs("\n", stderr);
    return 2;
  }
  const auto loop = kLoops.at(argv[1]);
  const long tenth = atol(argv[2]) / 20 * 2;
  Loopback loopback;
  (loopback.*loop)(0);  // Sets its memory up.
  const double start = seconds_now();
  (loopback.*loop)(tenth);
  const long early = resident_pages(getpid());
  (loopback.*loop)(9 * tenth);
  const double elapsed = seconds_now() - start;
  printf("%f %ld %ld\n", elapsed, early, resident_pages(getpid()));
}
