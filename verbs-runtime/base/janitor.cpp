// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/base/janitor.h"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>
#include <set>

#include "verbs-runtime/base/error.h"

namespace runtime {

void close_all_but(int first, std::initializer_list<int> kept) {
  for (const int fd : std::set(kept)) {
    if (fd > first) close_range(first, fd - 1, 0);
    first = std::max(first, fd + 1);
  }
  close_range(first, ~0U, 0);
}

pid_t fork_unseen() {
  const auto id = static_cast<pid_t>(syscall(SYS_clone, 0, 0, 0, 0, 0));
  if (id < 0) fail_with_errno("fork");
  return id;
}

Janitor::Janitor(const std::function<void()>& clean_up, const Fd& kept) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) fail_with_errno("pipe");
  const Fd watched(ends[0]);
  lifeline_ = Fd(ends[1]);
  id_ = fork_unseen();
  if (id_ != 0) {
    // Out of the way of a kill of the process group.
    setpgid(id_, id_);
    return;
  }
  prctl(PR_SET_NAME, "uverbs-janitor");
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  close_all_but(0, {watched.get(), kept.get()});
  for (char nothing = 0; read(watched.get(), &nothing, 1) < 0;) continue;
  clean_up();
  _exit(0);
}

Janitor::~Janitor() {
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, __WALL);
}

}  // namespace runtime
