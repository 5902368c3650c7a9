#include "tests/exact/node.h"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

namespace exact {

unsigned errors_from_using(const uint8_t* byte) {
  const unsigned before = error_count();
  if (*byte == 42) sched_yield();
  return error_count() - before;
}

Connection::Connection(Rig& rig, const Line& line, const ibv_mr* offered)
    : qp(rig.create_qp(rig.init_attr())),
      address(line.swap(reinterpret_cast<uintptr_t>(offered->addr))),
      rkey(line.swap(offered->rkey)) {
  line.connect(rig, qp);
}

Request Connection::request(ibv_wr_opcode opcode, ibv_sge local, size_t remote_offset) const {
  return Request(opcode, local).at(address + remote_offset, rkey);
}

void Connection::run(Request request) const {
  request.post(qp);
  take(qp->send_cq);
}

void wait_until_asleep(const Peer& peer) {
#ifdef SYS_recv
  constexpr int kReceive = SYS_recv;
#else
  constexpr int kReceive = SYS_recvfrom;
#endif
  const std::string path = "/proc/" + std::to_string(peer.pid()) + "/syscall";
  for (std::string call; call != std::to_string(kReceive); sched_yield()) {
    CHECK(std::ifstream(path) >> call);
  }
}

void become_native(const Line& line, const char* name) {
  CHECK_EQ(dup2(line.fd, kParentLine.fd), kParentLine.fd);
  execl(program_invocation_name, program_invocation_name, name, nullptr);
  fail("exec");
}

}  // namespace exact
