// SPDX-License-Identifier: GPL-2.0-or-later
// A process that sleeps until this one is killed, and then cleans up after it.
#pragma once

#include <functional>

#include "verbs-runtime/base/fd.h"

namespace runtime {

class Janitor {
 public:
  // `clean_up` runs in a copy of this process, where only `kept` is open.
  explicit Janitor(const std::function<void()>& clean_up, const Fd& kept = {});
  Janitor(const Janitor&) = delete;
  // Sends it away with nothing done.
  ~Janitor();

 private:
  Fd lifeline_;
  pid_t id_;
};

// A fork with no signal at its end, which a wait for the command's family does not see.
pid_t fork_unseen();

// Closes every descriptor from `first` on, but these.
void close_all_but(int first, std::initializer_list<int> kept);

}  // namespace runtime
