// SPDX-License-Identifier: GPL-2.0-or-later
// Takes trapped system calls, and hands those that are ours to the device's files.
#pragma once

#include <list>

#include "verbs-runtime/base/explainer.h"
#include "verbs-runtime/launcher/path_calls.h"

namespace runtime {

class Dispatcher {
 public:
  Dispatcher(EventLoop& loop, int listener, const FileTable& files, const FileTree& tree,
             Explainer* explainer, std::optional<uint64_t> memlock,
             std::function<Fd(const Node&)> open_node);

  // Serves one call. True if it was a command to the device.
  bool serve_next();
  // Tries again the writes that were waiting for an event, where one has come.
  void resume_sleepers();

 private:
  struct Sleeper {
    seccomp_notif notice;
    std::weak_ptr<File> file;
  };

  Fd open_for(const TrappedCall& call, const Node& node);
  void run_command(TrappedCall& call, const std::shared_ptr<File>& file);
  void interrupt_sleepers_after(Nanoseconds delay);

  int listener_;
  const FileTable& files_;
  const FileTree& tree_;
  Explainer* explainer_;
  std::optional<uint64_t> memlock_;
  std::function<Fd(const Node&)> open_node_;
  std::list<Sleeper> sleepers_;
  Timer signal_check_;
};

}  // namespace runtime
