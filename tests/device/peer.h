// Another process on the same fabric.
#pragma once

#include <sys/types.h>

#include "tests/device/rig.h"

namespace device {

// One end of a socket between two processes.
struct Line {
  void put(uint64_t value) const;
  uint64_t get() const;
  uint64_t swap(uint64_t value) const;
  // Connects the QP to the one that the other end gives, and waits until both are ready.
  void connect(const Rig& rig, ibv_qp* qp) const;

  int fd;
};

// Forks at once. It must not use its parent's verbs objects, and keeps them open while it lives.
class Peer : public Line {
 public:
  explicit Peer(const std::function<void(const Line&)>& body);

  void join() const;  // Fails unless the body ran to its end.
  void kill() const;
  pid_t pid() const { return pid_; }

 private:
  pid_t pid_;
};

}  // namespace device
