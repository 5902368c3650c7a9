// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/launcher/follower.h"

#include <linux/net.h>
#include <sched.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <cstdio>

#include "verbs-runtime/base/processes.h"
#include "verbs-runtime/launcher/filter.h"

namespace runtime {

namespace {

// The direct call that one by socketcall() stands for, as far as that matters here.
uint64_t number_of(const __ptrace_syscall_info& call) {
#ifdef SYS_socketcall
  const uint64_t which = call.entry.args[0];
  if (call.entry.nr == SYS_socketcall && (which == SYS_RECVMSG || which == SYS_RECVMMSG))
    return SYS_recvmsg;
#endif
  return call.entry.nr;
}

bool receives(uint64_t call) {
  return call == SYS_recvmsg || call == SYS_recvmmsg;
}

}  // namespace

// False if some thread cannot be traced.
bool Follower::trace(pid_t process) {
  constexpr long kOptions = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK |
                            PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC;
  bool is_whole = true;
  // Until a listing shows no thread that has started meanwhile.
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const pid_t id : numbers_in(proc_path(process, "task"))) {
      if (!threads_.contains(id)) {
        if (ptrace(PTRACE_SEIZE, id, nullptr, kOptions) != 0) {
          // One that has ended has no program, and one that we have is a traced thread's child.
          is_whole &= (access(proc_path(id, "exe").c_str(), F_OK) != 0 && errno == ENOENT) ||
                      id_in_status(id, "TracerPid") == getpid();
          continue;
        }
        threads_[id].entered = call_that_blocks(id);
        ptrace(PTRACE_INTERRUPT, id, nullptr, nullptr);
        has_grown = true;
      }
      threads_[id].is_leaving = false;
    }
  }
  return is_whole;
}

void Follower::trace_descendants() {
  std::set<pid_t> family;
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const pid_t id : numbers_in("/proc")) {
      if (family.contains(id) || !(is_child(id) || family.contains(id_in_status(id, "PPid"))))
        continue;
      family.insert(id);
      if (!trace(id)) warn(id);
      has_grown = true;
    }
  }
}

void Follower::follow(const Inode& file, pid_t process) {
  strays_.insert(file);
  if (process == 0) {
    in_flight_.insert(file);
    trace_descendants();
  } else if (!trace(process)) {
    warn(process);
  }
}

void Follower::warn(pid_t process) {
  if (std::exchange(has_warned_, true)) return;
  std::fprintf(stderr,
               "uverbs-run: process %d may get a copy of a descriptor of the device, which cannot "
               "be followed because the process cannot be traced, or a debugger has it. write() on "
               "that copy would fail, and the tool would not know it. Use --trap=all\n",
               process);
}

void Follower::forget(const Inode& file) {
  in_flight_.erase(file);
  if (strays_.erase(file) != 0) release_the_unneeded();
}

std::vector<Inode> Follower::strays_of(pid_t thread) const {
  std::vector<Inode> found;
  for (const int fd : numbers_in(proc_path(thread, "fd"))) {
    const Inode inode = inode_behind(proc_path(thread, "fd/" + std::to_string(fd)));
    if (strays_.contains(inode)) found.push_back(inode);
  }
  return found;
}

// One that holds the file only within the range may be about to copy it.
bool Follower::is_needed(pid_t thread) const {
  return !in_flight_.empty() || (!strays_.empty() && !strays_of(thread).empty());
}

void Follower::release_the_unneeded() {
  for (auto& [id, thread] : threads_) {
    if (!is_needed(id)) release(id, thread);
  }
}

// It is let go at the stop that this brings about, where an interrupted call can be restarted.
void Follower::release(pid_t id, Thread& thread) {
  thread.is_leaving = true;
  ptrace(PTRACE_INTERRUPT, id, nullptr, nullptr);
}

void Follower::detach(pid_t id) {
  ptrace(PTRACE_DETACH, id, nullptr, nullptr);
  on_end(id);
}

void Follower::on_end(pid_t thread) {
  threads_.erase(thread);
  const auto is_traced = [this](pid_t id) {
    return threads_.contains(id) && !threads_[id].is_parked;
  };
  for (const auto& [id, other] : threads_) {
    if (other.is_parked && std::ranges::none_of(numbers_in(proc_path(id, "task")), is_traced))
      return detach(id);
  }
}

void Follower::on_entry(pid_t id, Thread& thread, const __ptrace_syscall_info& call) {
  thread.call = number_of(call);
  thread.entered = {call.entry.nr, call.instruction_pointer};
  std::ranges::copy(call.entry.args, thread.entered.arguments.begin());
  const uint64_t first = call.entry.args[0];
  const int fd = static_cast<int>(first);
  if (takes_trap_mark(thread.call) && !trapped_.traps(fd) &&
      strays_.contains(inode_behind(proc_path(id, "fd/" + std::to_string(fd))))) {
    thread.unmarked = call.entry.args[kMarkedArgument];
    set_marked_argument(id, kTrapMark | static_cast<uint32_t>(*thread.unmarked));
  }
  if (receives(thread.call) && !in_flight_.empty()) thread.held_before = strays_of(id);
  // As LeakSanitizer does at the exit, to trace the process's threads itself.
  thread.is_parked = thread.call == SYS_clone && first & CLONE_UNTRACED;
  if (!thread.is_parked) return;
  for (const pid_t other : numbers_in(proc_path(id, "task"))) {
    if (other != id && threads_.contains(other)) release(other, threads_[other]);
  }
}

void Follower::on_exit(pid_t id, Thread& thread) {
  if (const auto argument = std::exchange(thread.unmarked, std::nullopt))
    set_marked_argument(id, *argument);
  if (!receives(thread.call) || in_flight_.empty()) return;
  std::multiset<Inode> before(thread.held_before.begin(), thread.held_before.end());
  for (const Inode& file : strays_of(id)) {
    if (!before.extract(file)) in_flight_.extract(file);
  }
  if (in_flight_.empty()) release_the_unneeded();
}

void Follower::on_stop(pid_t id, int status) {
  const int signal = WSTOPSIG(status), event = status >> 16;
  // A traced thread's child is heard of here first.
  Thread& thread = threads_[id];
  int delivered = 0;
  if (signal == (SIGTRAP | 0x80)) {
    __ptrace_syscall_info call{};
    ptrace(PTRACE_GET_SYSCALL_INFO, id, sizeof call, &call);
    if (call.op == PTRACE_SYSCALL_INFO_EXIT) {
      on_exit(id, thread);
    } else if (call.op == PTRACE_SYSCALL_INFO_ENTRY && call.arch == kAuditArchitecture) {
      on_entry(id, thread, call);
    }
    if (thread.is_parked) return on_end(0);
  } else if (event == PTRACE_EVENT_STOP) {
    restart_unless_handled(id, 0, thread.entered);
    if (thread.is_leaving) return detach(id);
    if (signal != SIGTRAP) {
      // It stays stopped, as job control wants.
      ptrace(PTRACE_LISTEN, id, nullptr, nullptr);
      return;
    }
  } else if (event == PTRACE_EVENT_EXEC) {
    unsigned long former_id = 0;
    ptrace(PTRACE_GETEVENTMSG, id, nullptr, &former_id);
    if (static_cast<pid_t>(former_id) != id) threads_.erase(static_cast<pid_t>(former_id));
    thread = {.is_leaving = !is_needed(id)};
  } else if (event == 0) {
    restart_unless_handled(id, signal, thread.entered);
    delivered = signal;
  }
  // Any stop uses up the request for one.
  if (thread.is_leaving) ptrace(PTRACE_INTERRUPT, id, nullptr, nullptr);
  ptrace(thread.is_leaving && !thread.unmarked ? PTRACE_CONT : PTRACE_SYSCALL, id, nullptr,
         delivered);
}

}  // namespace runtime
