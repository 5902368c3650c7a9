// SPDX-License-Identifier: GPL-2.0-or-later
// Takes one family's trapped system calls, and hands those that are ours to the device's files.
#pragma once

#include <list>

#include "verbs-runtime/control/message.h"
#include "verbs-runtime/device/fabric.h"
#include "verbs-runtime/server/copies.h"
#include "verbs-runtime/server/path_calls.h"

namespace runtime {

// A call that is put off goes on when the last copy of this is dropped.
using Hold = std::shared_ptr<void>;

class Dispatcher : public std::enable_shared_from_this<Dispatcher> {
 public:
  struct Services {
    Fabric& fabric;
    const FileTable& files;
    const FileTree& tree;
    std::function<Fd(const Node&)> open_node;
    // Has the launchers follow the descriptor, which `process` is about to get or send.
    std::function<void(const Stray&, pid_t process, const Hold&)> follow;
    // Has the launcher lend us that process's memory.
    std::function<void(pid_t process, const Hold&)> borrow;
  };

  // Warnings go to `errors`.
  Dispatcher(Services services, const control::Terms& terms, Fd listener, int errors);

  // Negative once the family's last process has gone.
  int listener() const { return deserted_ ? -1 : listener_.get(); }
  // Serves one call, given what poll() said of the listener. True if it was a command.
  bool serve_next(int ready);
  // Tries again the writes that were waiting for an event, where one has come.
  void resume_sleepers();

 private:
  struct Sleeper {
    seccomp_notif notice;
    std::weak_ptr<File> file;
  };

  TrappedCall call_of(const seccomp_notif& notice) const;
  Hold put_off(TrappedCall& call, std::function<void(TrappedCall&)> rest);
  bool serve(TrappedCall& call);
  void serve_other(TrappedCall& call);
  void open_node(TrappedCall& call, const Node& node, int flags);
  void run_command(TrappedCall& call, const std::shared_ptr<File>& file);
  void interrupt_sleepers_after(Nanoseconds delay);

  Services services_;
  control::Terms terms_;
  Fd listener_;
  int errors_;
  // Under Yama, the server of a shared fabric may not touch a launcher's children by itself.
  bool borrows_memory_;
  bool deserted_ = false, has_warned_ = false;
  std::list<Sleeper> sleepers_;
  Timer signal_check_;
};

}  // namespace runtime
