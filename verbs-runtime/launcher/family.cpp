// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/launcher/family.h"

#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <cstdio>
#include <filesystem>

#include "verbs-runtime/base/error.h"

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

// Only our own children: their ids cannot be reused before we reap them.
std::vector<pid_t> children() {
  std::vector<pid_t> found;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    const pid_t id = std::atoi(entry.path().filename().c_str());
    siginfo_t info{};
    if (id > 0 && waitid(P_PID, id, &info, WEXITED | WNOHANG | WNOWAIT) == 0) found.push_back(id);
  }
  return found;
}

}  // namespace

sigset_t block_forwarded_signals() {
  const sigset_t set = watched_signals();
  sigset_t original;
  sigprocmask(SIG_BLOCK, &set, &original);
  return original;
}

Family::Family(EventLoop& loop, const std::vector<std::string>& command,
               const sigset_t& original_mask)
    : loop_(loop), signals_(open_signals()), child_(spawn(command, original_mask)), grace_(loop) {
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
      reap();
    } else if (!status_ && !from_keyboard) {
      kill(child_.id, signal);
    }
  }
}

void Family::reap() {
  constexpr int kSignalled = 128;
  int status = 0;
  pid_t id = 0;
  while ((id = waitpid(-1, &status, WNOHANG)) > 0) {
    if (id != child_.id || status_) continue;
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : kSignalled + WTERMSIG(status);
    grace_.start(kGrace, [this] { end_stragglers(SIGTERM); });
  }
  all_ended_ = id < 0;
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
