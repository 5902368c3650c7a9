// SPDX-License-Identifier: GPL-2.0-or-later
// The command and its descendants: their signals, their ends, and those that stay behind.
#pragma once

#include <optional>

#include "verbs-runtime/base/event_loop.h"
#include "verbs-runtime/base/janitor.h"
#include "verbs-runtime/launcher/follower.h"
#include "verbs-runtime/launcher/spawn.h"

namespace runtime {

// Holds back the signals that the family forwards, so that none ends us before we have cleaned up.
// Returns the mask that was in force.
sigset_t block_forwarded_signals();

class Family {
 public:
  Family(EventLoop& loop, const Launch& launch);
  Family(const Family&) = delete;
  // Kills whoever is left.
  ~Family();

  Child& command() { return child_; }
  Follower& follower() { return follower_; }
  // The command's, as a shell would give it, once every descendant has ended.
  std::optional<int> exit_status() const { return all_ended_ ? status_ : std::nullopt; }

 private:
  void take_signals();
  void reap();
  void end_stragglers(int signal);

  EventLoop& loop_;
  Fd signals_;
  Child child_;
  Follower follower_;
  std::optional<Janitor> janitor_;
  Timer reaping_, grace_;
  std::optional<int> status_;
  bool all_ended_ = false;
};

}  // namespace runtime
