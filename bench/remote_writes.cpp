// remote_writes asleep|awake COUNT
//
// Writes half-defined messages all over a MiB of another process. For that process and then for the
// device, which is this one's parent, prints the resident pages after a tenth and at the end.

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <string_view>

#include "bench/rc_qp.h"

namespace {

constexpr uint32_t kDepth = 64, kMessageSize = 64, kTargetSize = 1 << 20;

struct Address {
  uint64_t start;
  uint32_t rkey;
  uint32_t qp_number;
};

class End {
 public:
  explicit End(int socket) {
    ibv_context* context = open_device();
    ibv_pd* pd = ibv_alloc_pd(context);
    cq_ = ibv_create_cq(context, kDepth, nullptr, nullptr, 0);
    qp_ = create_rc_qp(pd, cq_, kDepth);
    mr_ = register_memory(pd, malloc(kTargetSize), kTargetSize, kWritable);
    memset(mr_->addr, 1, kMessageSize / 2);
    const Address own = {reinterpret_cast<uintptr_t>(mr_->addr), mr_->rkey, qp_->qp_num};
    require(write(socket, &own, sizeof own) == sizeof own, "write");
    require(read(socket, &peer_, sizeof peer_) == sizeof peer_, "read");
    connect_rc_qp(qp_, peer_.qp_number);
  }

  void write_to_peer(long count) {
    ibv_sge from = {reinterpret_cast<uintptr_t>(mr_->addr), kMessageSize, mr_->lkey};
    ibv_send_wr request = {}, *bad = nullptr;
    request.sg_list = &from;
    request.num_sge = 1;
    request.opcode = IBV_WR_RDMA_WRITE;
    request.send_flags = IBV_SEND_SIGNALED;
    request.wr.rdma.rkey = peer_.rkey;
    for (long posted = 0, completed = 0; completed < count;) {
      for (; posted < count && posted - completed < kDepth; ++posted) {
        // With gaps, so that no two writes can be taken for one.
        request.wr.rdma.remote_addr = peer_.start + posted * 2 * kMessageSize % kTargetSize;
        require(!ibv_post_send(qp_, &request, &bad), "ibv_post_send");
      }
      ibv_wc completion = {};
      completed += ibv_poll_cq(cq_, 1, &completion);
      require(!completion.status, ibv_wc_status_str(completion.status));
    }
  }

 private:
  ibv_cq* cq_;
  ibv_qp* qp_;
  ibv_mr* mr_;
  Address peer_ = {};
};

[[noreturn]] void be_written_to(int socket, bool asleep) {
  const End end(socket);
  pollfd closed = {socket, POLLIN, 0};
  while (poll(&closed, 1, asleep ? -1 : 1) == 0) {
  }
  exit(0);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    fputs("usage: remote_writes asleep|awake COUNT\n", stderr);
    return 2;
  }
  int sockets[2];
  require(!socketpair(AF_UNIX, SOCK_STREAM, 0, sockets), "socketpair");
  const pid_t target = fork();
  close(sockets[target ? 1 : 0]);
  if (target == 0) be_written_to(sockets[1], std::string_view(argv[1]) == "asleep");

  End end(sockets[0]);
  const long tenth = atol(argv[2]) / 10;
  end.write_to_peer(tenth);
  const long early_target = resident_pages(target), early_device = resident_pages(getppid());
  end.write_to_peer(9 * tenth);
  printf("%ld %ld %ld %ld\n", early_target, resident_pages(target), early_device,
         resident_pages(getppid()));
  close(sockets[0]);
  int status = 0;
  require(wait(&status) == target && status == 0, "the target");
}
