#include "tests/device/peer.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace device {

void Line::put(uint64_t value) const {
  CHECK_EQ(send(fd, &value, sizeof value, 0), sizeof value);
}

uint64_t Line::get() const {
  uint64_t value = 0;
  CHECK_EQ(recv(fd, &value, sizeof value, MSG_WAITALL), sizeof value);
  return value;
}

uint64_t Line::swap(uint64_t value) const {
  put(value);
  return get();
}

void Line::connect(const Rig& rig, ibv_qp* qp) const {
  rig.move(qp, IBV_QPS_RESET);
  rig.bring_up(qp, swap(qp->qp_num));
  swap(0);
}

Peer::Peer(const std::function<void(const Line&)>& body) : Line{} {
  int ends[2];
  CHECK_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
  pid_ = fork();
  CHECK(pid_ >= 0);
  fd = ends[pid_ == 0];
  close(ends[pid_ != 0]);
  if (pid_ != 0) return;
  body(*this);
  _exit(0);
}

void Peer::join() const {
  int status = -1;
  CHECK_EQ(waitpid(pid_, &status, 0), pid_);
  CHECK_EQ(status, 0);
}

void Peer::kill() const {
  int status = 0;
  CHECK_EQ(::kill(pid_, SIGKILL), 0);
  CHECK_EQ(waitpid(pid_, &status, 0), pid_);
  CHECK(WIFSIGNALED(status));
}

}  // namespace device
