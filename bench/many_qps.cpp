// many_qps QPS MESSAGES
//
// Connects QPS queue pairs between eight pairs of processes, prints "connected" and waits for the
// end of its input. Then each pair bounces messages over its connections in turn, sleeping on
// completion events. Prints the seconds per message.

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <vector>

#include "bench/rc_qp.h"

namespace {

constexpr int kPairs = 8;

class Side {
 public:
  Side(int peer_socket, long connections) {
    ibv_context* context = open_device();
    ibv_pd* pd = ibv_alloc_pd(context);
    channel_ = ibv_create_comp_channel(context);
    cq_ = ibv_create_cq(context, 16, nullptr, channel_, 0);
    const ibv_mr* mr = ibv_reg_mr(pd, message_, sizeof message_, IBV_ACCESS_LOCAL_WRITE);
    require(cq_ && mr && !ibv_req_notify_cq(cq_, 0), "setting up");
    entry_ = {reinterpret_cast<uintptr_t>(message_), sizeof message_, mr->lkey};
    for (long i = 0; i < connections; ++i) {
      ibv_qp* qp = qps_.emplace_back(create_rc_qp(pd, cq_, 4));
      uint32_t peer = 0;
      require(write(peer_socket, &qp->qp_num, sizeof peer) > 0 &&
                  read(peer_socket, &peer, sizeof peer) > 0,
              "exchanging QP numbers");
      connect_rc_qp(qp, peer);
      post_receive(qp);
    }
  }

  void bounce(bool starts, long round_trips) {
    for (long trip = 0; trip < round_trips; ++trip) {
      ibv_qp* qp = qps_[trip % qps_.size()];
      if (starts) post_send(qp);
      while (received_ <= trip) take_completion();
      post_receive(qp);
      if (!starts) post_send(qp);
    }
    while (sent_ < round_trips) take_completion();
  }

 private:
  void post_receive(ibv_qp* qp) {
    ibv_recv_wr request = {0, nullptr, &entry_, 1}, *bad = nullptr;
    require(!ibv_post_recv(qp, &request, &bad), "ibv_post_recv");
  }

  void post_send(ibv_qp* qp) {
    ibv_send_wr request = {}, *bad = nullptr;
    request.sg_list = &entry_;
    request.num_sge = 1;
    request.opcode = IBV_WR_SEND;
    request.send_flags = IBV_SEND_SIGNALED;
    require(!ibv_post_send(qp, &request, &bad), "ibv_post_send");
  }

  void take_completion() {
    ibv_wc completion;
    for (void* unused = nullptr; ibv_poll_cq(cq_, 1, &completion) == 0;) {
      require(!ibv_get_cq_event(channel_, &cq_, &unused) && !ibv_req_notify_cq(cq_, 0), "waiting");
      ibv_ack_cq_events(cq_, 1);
    }
    require(completion.status == IBV_WC_SUCCESS, "a completion");
    ++(completion.opcode == IBV_WC_RECV ? received_ : sent_);
  }

  char message_[64] = {};
  ibv_comp_channel* channel_;
  ibv_cq* cq_;
  ibv_sge entry_;
  std::vector<ibv_qp*> qps_;
  long sent_ = 0, received_ = 0;
};

void wait_for_end(int fd) {
  for (char byte = 0; read(fd, &byte, 1) > 0;) continue;
}

}  // namespace

int main(int argc, char** argv) {
  const long connections = argc == 3 ? atol(argv[1]) / 2 : 0;
  const long round_trips = argc == 3 ? atol(argv[2]) / (2 * kPairs) : 0;
  if (connections < kPairs || round_trips < 1) {
    fputs("usage: many_qps QPS MESSAGES (both at least 16)\n", stderr);
    return 2;
  }
  int unready[2], held[2], sockets[2];
  require(!pipe(unready) && !pipe(held), "pipe");
  for (int process = 0; process < 2 * kPairs; ++process) {
    if (process % 2 == 0) require(!socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets), "socketpair");
    const pid_t child = fork();
    require(child >= 0, "fork");
    if (child != 0) continue;
    close(held[1]);
    Side side(sockets[process % 2], (connections + process / 2) / kPairs);
    close(unready[1]);
    wait_for_end(held[0]);
    side.bounce(process % 2 == 0, round_trips);
    _exit(0);
  }

  close(unready[1]);
  wait_for_end(unready[0]);
  puts("connected");
  fflush(stdout);
  wait_for_end(STDIN_FILENO);
  const double start = seconds_now();
  close(held[1]);
  for (int status = 0; wait(&status) > 0;) require(status == 0, "a process");
  printf("%.9f\n", (seconds_now() - start) / (2 * kPairs * round_trips));
}
