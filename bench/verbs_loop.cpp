// verbs_loop modify|post|objects|abandon COUNT
//
// Repeats one kind of verbs call. Prints the loop's seconds, and the resident pages after a tenth
// of it and at its end.

#include <string_view>
#include <vector>

#include "bench/rc_qp.h"

namespace {

constexpr int kDepth = 32, kAbandonedDepth = 512;
constexpr uint32_t kMessageSize = 4096;

long resident_pages() {
  long size = 0, resident = 0;
  FILE* file = fopen("/proc/self/statm", "r");
  require(file && fscanf(file, "%ld %ld", &size, &resident) == 2, "/proc/self/statm");
  fclose(file);
  return resident;
}

// An RC QP connected to itself.
class Loopback {
 public:
  Loopback() {
    context_ = open_device();
    pd_ = ibv_alloc_pd(context_);
    cq_ = ibv_create_cq(context_, 2 * kDepth, nullptr, nullptr, 0);
    mr_ = register_memory();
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

  // One call for each request, with up to kDepth messages in flight.
  void post_and_poll(long requests) {
    const auto start = reinterpret_cast<uintptr_t>(memory_.data());
    ibv_sge from = {start, kMessageSize, mr_->lkey},
            to = {start + kMessageSize, kMessageSize, mr_->lkey};
    ibv_recv_wr receive = {1, nullptr, &to, 1}, *bad_receive = nullptr;
    ibv_send_wr send = {}, *bad_send = nullptr;
    send.sg_list = &from;
    send.num_sge = 1;
    send.opcode = IBV_WR_SEND;
    send.send_flags = IBV_SEND_SIGNALED;
    ibv_wc completions[kDepth];
    for (long posted = 0, completed = 0; completed < requests;) {
      for (; posted < requests && posted - completed < 2 * kDepth - 2; posted += 2) {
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

  void create_and_destroy(long objects) {
    for (long i = 0; i < objects; i += 2) {
      require(!ibv_dereg_mr(register_memory()), "ibv_dereg_mr");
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
  ibv_mr* register_memory() {
    ibv_mr* mr = ibv_reg_mr(pd_, memory_.data(), memory_.size(), IBV_ACCESS_LOCAL_WRITE);
    require(mr, "ibv_reg_mr");
    return mr;
  }

  ibv_qp* create_qp() { return create_rc_qp(pd_, cq_, 2 * kDepth); }

  std::vector<char> memory_ = std::vector<char>(2 * kMessageSize);
  ibv_context* context_;
  ibv_pd* pd_;
  ibv_cq* cq_;
  ibv_mr* mr_;
  ibv_qp* qp_;
};

}  // namespace

int main(int argc, char** argv) {
  const std::string_view kind = argc == 3 ? argv[1] : "";
  const auto loop = kind == "modify"    ? &Loopback::modify
                    : kind == "post"    ? &Loopback::post_and_poll
                    : kind == "objects" ? &Loopback::create_and_destroy
                    : kind == "abandon" ? &Loopback::abandon_receives
                                        : nullptr;
  if (!loop) {
    fputs("usage: verbs_loop modify|post|objects|abandon COUNT\n", stderr);
    return 2;
  }
  const long tenth = atol(argv[2]) / 20 * 2;
  Loopback loopback;
  const double start = seconds_now();
  (loopback.*loop)(tenth);
  const long early = resident_pages();
  (loopback.*loop)(9 * tenth);
  const double elapsed = seconds_now() - start;
  printf("%f %ld %ld\n", elapsed, early, resident_pages());
}
