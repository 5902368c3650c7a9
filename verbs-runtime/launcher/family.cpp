// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/launcher/family.h"

#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <cstdio>

#include "verbs-runtime/base/error.h"
#include "verbs-runtime/base/processes.h"

namespace runtime {

namespace {

constexpr Nanoseconds kGrace = 2 * kSecond;

sigset_t watched_signals() {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal :
       {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH, SIGCHLD})
    sigaddset(&set, signal);
  return set;
}

Fd open_signals() {
  // Orphans then become our children: we may go on reading their memory, and learn of their ends.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::signal(SIGCHLD, SIG_DFL);
  const sigset_t set = watched_signals();
  Fd signals(signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!signals) fail_with_errno("signalfd");
  return signals;
}

std::vector<pid_t> children() {
  std::vector<pid_t> found = numbers_in("/proc");
  std::erase_if(found, std::not_fn(is_child));
  return found;
}

// Once we are dead, the family is known only by its mount namespace, or by a variable.
void kill_orphans(const Fd& mounts, const std::string& variable) {
  const auto is_orphan = [&](pid_t id) {
    return (mounts && inode_behind(proc_path(id, "ns/mnt")) == inode_of(mounts)) ||
           ('\0' + read_file(proc_path(id, "environ"))).find('\0' + variable + '\0') !=
               std::string::npos;
  };
  std::set<pid_t> killed;
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const pid_t id : numbers_in("/proc")) {
      if (!is_orphan(id) || !killed.insert(id).second) continue;
      kill(id, SIGKILL);
      has_grown = true;
    }
  }
}

constexpr char kFamilyVariable[] = "UVERBS_RUN_ID";

Child spawn_marked(const Launch& launch) {
  setenv(kFamilyVariable, (std::to_string(getpid()) + "-" + std::to_string(now())).c_str(), 1);
  return spawn(launch);
}

}  // namespace

sigset_t block_forwarded_signals() {
  const sigset_t set = watched_signals();
  sigset_t original;
  sigprocmask(SIG_BLOCK, &set, &original);
  return original;
}

Family::Family(EventLoop& loop, const Launch& launch)
    : loop_(loop),
      signals_(open_signals()),
      child_(spawn_marked(launch)),
      follower_(child_.trapped),
      reaping_(loop),
      grace_(loop) {
  const Fd mounts =
      child_.trap == Trap::kDevice ? Fd::open(proc_path(child_.id, "ns/mnt"), O_RDONLY) : Fd();
  const std::string variable = std::string(kFamilyVariable) + "=" + std::getenv(kFamilyVariable);
  janitor_.emplace([&] { kill_orphans(mounts, variable); }, mounts);
  loop_.watch(signals_.get(), EPOLLIN, [this](uint32_t) { take_signals(); });
}

Family::~Family() {
  loop_.forget(signals_.get());
  while (!all_ended_) {
    for (const pid_t id : children()) kill(id, SIGKILL);
    all_ended_ = wait(nullptr) < 0;
  }
}

void Family::take_signals() {
  signalfd_siginfo info{};
  while (read(signals_.get(), &info, sizeof info) == sizeof info) {
    const int signal = static_cast<int>(info.ssi_signo);
    // What a terminal's keys send has reached the whole process group already.
    const bool from_keyboard =
        info.ssi_code == SI_KERNEL && (signal == SIGINT || signal == SIGQUIT || signal == SIGWINCH);
    if (signal == SIGCHLD) {
      // Not here, where a traced thread that stops again and again would keep us for ever.
      reaping_.start(0, [this] { reap(); });
    } else if (!status_ && !from_keyboard) {
      kill(child_.id, signal);
    }
  }
}

void Family::reap() {
  constexpr int kSignalled = 128;
  std::vector<std::pair<pid_t, int>> reports;
  int latest = 0;
  pid_t reported = 0;
  while ((reported = waitpid(-1, &latest, WNOHANG)) > 0) reports.emplace_back(reported, latest);
  all_ended_ = reported < 0;
  for (const auto& [id, status] : reports) {
    if (WIFSTOPPED(status)) {
      follower_.on_stop(id, status);
      continue;
    }
    follower_.on_end(id);
    if (id != child_.id || status_) continue;
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : kSignalled + WTERMSIG(status);
    grace_.start(kGrace, [this] { end_stragglers(SIGTERM); });
  }
}

void Family::end_stragglers(int signal) {
  for (const pid_t id : children()) {
    if (signal == SIGTERM)
      std::fprintf(stderr, "uverbs-run: ending process %d, which outlived the command\n", id);
    kill(id, signal);
  }
  // Their own children pass to us as they go.
  grace_.start(signal == SIGTERM ? kGrace : 10 * kMillisecond, [this] { end_stragglers(SIGKILL); });
}

}  // namespace runtime
