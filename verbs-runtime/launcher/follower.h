// SPDX-License-Identifier: GPL-2.0-or-later
// Follows descriptors of open nodes that have left the trapped range. A filter cannot be widened,
// so whoever holds such a stray is traced, and its calls on it are marked for the filter to trap.
#pragma once

#include <map>
#include <set>

#include "verbs-runtime/base/file.h"
#include "verbs-runtime/control/traps.h"
#include "verbs-runtime/launcher/registers.h"

struct __ptrace_syscall_info;

namespace runtime {

class Follower {
 public:
  explicit Follower(DescriptorRange trapped) : trapped_(trapped) {}

  // Before `process` gets the descriptor; or with 0, before it is sent to any of our descendants.
  void follow(const Inode& file, pid_t process);
  void forget(const Inode& file);

  // What waitpid() has said of a thread.
  void on_stop(pid_t thread, int status);
  void on_end(pid_t thread);

 private:
  struct Thread {
    uint64_t call = 0;
    EnteredCall entered{};
    std::optional<uint64_t> unmarked{};  // the call's argument, while it is marked
    std::vector<Inode> held_before{};    // a call that may receive one
    bool is_leaving = false;
    // Until the others of its process have been let go.
    bool is_parked = false;
  };

  bool trace(pid_t process);
  void trace_descendants();
  void warn(pid_t process);
  std::vector<Inode> strays_of(pid_t thread) const;
  bool is_needed(pid_t thread) const;
  void release_the_unneeded();
  void release(pid_t id, Thread& thread);
  void detach(pid_t id);
  void on_entry(pid_t id, Thread& thread, const __ptrace_syscall_info& call);
  void on_exit(pid_t id, Thread& thread);

  DescriptorRange trapped_;
  std::set<Inode> strays_;
  std::multiset<Inode> in_flight_;
  std::map<pid_t, Thread> threads_;
  bool has_warned_ = false;
};

}  // namespace runtime
