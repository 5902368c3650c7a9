// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/server/dispatcher.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include <cstdio>

namespace runtime {

namespace {

struct Ending {
  int error = 0;
  bool is_routine = false;
};

template <class Action>
Ending attempt(Action action) {
  try {
    action();
  } catch (const Refusal& refusal) {
    return {refusal.error, refusal.is_routine};
  } catch (const std::bad_alloc&) {
    return {ENOMEM};
  }
  return {};
}

}  // namespace

Dispatcher::Dispatcher(Services services, const control::Terms& terms, Fd listener, int errors)
    : services_(std::move(services)),
      terms_(terms),
      listener_(std::move(listener)),
      errors_(errors),
      borrows_memory_(!can_reach(static_cast<pid_t>(terms.command))),
      signal_check_(services_.fabric.loop) {
  // From Linux 6.6 on, this hands the CPU straight over in both directions.
  constexpr unsigned long kSetFlags = SECCOMP_IOW(4, uint64_t), kSynchronousWakeUp = 1;
  ioctl(listener_.get(), kSetFlags, kSynchronousWakeUp);
}

TrappedCall Dispatcher::call_of(const seccomp_notif& notice) const {
  const bool is_limited = terms_.memlock != control::Terms::kUnlimited;
  return {listener_.get(), notice, services_.files,
          is_limited ? std::optional(terms_.memlock) : std::nullopt};
}

Hold Dispatcher::put_off(TrappedCall& call, std::function<void(TrappedCall&)> rest) {
  call.put_off();
  return {nullptr,
          [weak = weak_from_this(), notice = call.notice(), rest = std::move(rest)](void*) {
            const std::shared_ptr<Dispatcher> self = weak.lock();
            if (!self) return;
            TrappedCall resumed = self->call_of(notice);
            if (!resumed.is_waiting()) return;
            if (const int error = attempt([&] { rest(resumed); }).error) resumed.answer(-error);
          }};
}

bool Dispatcher::serve_next(int ready) {
  seccomp_notif notice{};
  deserted_ = !(ready & POLLIN);
  if (deserted_) return false;
  if (ioctl(listener_.get(), SECCOMP_IOCTL_NOTIF_RECV, &notice) != 0) {
    deserted_ = errno != ENOENT && errno != EINTR;
    if (deserted_)
      dprintf(errors_, "uverbs-run: cannot receive a trapped system call: %s\n", strerror(errno));
    return false;
  }
  TrappedCall call = call_of(notice);
  if (!borrows_memory_ || can_reach(static_cast<pid_t>(call.thread()))) return serve(call);
  services_.borrow(static_cast<pid_t>(call.process()),
                   put_off(call, [this](TrappedCall& resumed) { serve(resumed); }));
  return true;
}

bool Dispatcher::serve(TrappedCall& call) {
  if (call.number() != SYS_write && call.number() != SYS_ioctl) {
    if (const int error = attempt([&] { serve_other(call); }).error) call.answer(-error);
  } else if (const std::shared_ptr<File> file = call.file(call.int_argument(0))) {
    services_.fabric.catch_up();
    run_command(call, file);
    return true;
  }
  if (!call.answered()) call.pass();
  return false;
}

void Dispatcher::serve_other(TrappedCall& call) {
  errno = 0;
  serve_path_call(call, services_.tree,
                  [&](const Node& node, int flags) { open_node(call, node, flags); });
  if (call.answered()) return;
  if (errno == EPERM && !std::exchange(has_warned_, true)) {
    dprintf(errors_,
            "uverbs-run: process %u will not see the device, because its memory cannot be read "
            "%s\n",
            call.thread(), memory_access_advice(EPERM).c_str());
  }
  const std::vector<Stray> strays = serve_copy(call, terms_.trapped, services_.files);
  if (strays.empty()) return;
  const Hold hold = put_off(call, &TrappedCall::pass);
  for (const Stray& stray : strays)
    services_.follow(stray, static_cast<pid_t>(call.process()), hold);
}

void Dispatcher::open_node(TrappedCall& call, const Node& node, int flags) {
  std::shared_ptr<Fd> file;
  try {
    file = std::make_shared<Fd>(services_.open_node(node));
  } catch (const Refusal& refusal) {
    if (Explainer* explainer = services_.fabric.explainer) {
      explainer->tell(
          {call.process(),
           Reason("Opening /dev/infiniband/{} failed with {}", node.name, ErrorName{refusal.error}),
           refusal.reason});
    }
    throw;
  }
  fcntl(file->get(), F_SETFL, (fcntl(file->get(), F_GETFL) & ~O_NONBLOCK) | (flags & O_NONBLOCK));
  const bool close_on_exec = flags & O_CLOEXEC;
  if (terms_.trapped.traps_all()) return call.answer_with(*file, close_on_exec);
  if (answer_within(call, terms_.trapped, *file, close_on_exec)) return;
  services_.follow({inode_of(*file), false}, static_cast<pid_t>(call.process()),
                   put_off(call, [file, close_on_exec](TrappedCall& resumed) {
                     resumed.answer_with(*file, close_on_exec);
                   }));
}

void Dispatcher::run_command(TrappedCall& call, const std::shared_ptr<File>& file) {
  const bool is_write = call.number() == SYS_write;
  const auto [error, is_routine] = attempt([&] {
    if (is_write) {
      file->write(call, call.argument(1), call.argument(2));
    } else {
      file->ioctl(call, call.argument(2));
    }
  });
  if (call.answered()) return;
  // An injected EAGAIN is no sign of an event to come.
  if (error == EAGAIN && is_routine && is_write && !call.is_nonblocking(call.int_argument(0))) {
    sleepers_.push_back({call.notice(), file});
    interrupt_sleepers_after(kMillisecond);
  } else {
    call.answer(error != 0 ? -error : is_write ? static_cast<int64_t>(call.argument(2)) : 0);
  }
}

// Signals cannot end a call that we hold, or a command could run twice. But the wait for an event
// must give way to them, and nothing tells us when one comes.
void Dispatcher::interrupt_sleepers_after(Nanoseconds delay) {
  constexpr int kRestartOrFail = 512;  // ERESTARTSYS, which the kernel settles by SA_RESTART
  static constexpr Nanoseconds kLongest = 50 * kMillisecond;
  signal_check_.start(delay, [this, delay] {
    std::erase_if(sleepers_, [this](const Sleeper& sleeper) {
      TrappedCall call = call_of(sleeper.notice);
      if (call.is_signalled()) call.answer(-kRestartOrFail);
      return call.answered() || !call.is_waiting();
    });
    if (!sleepers_.empty()) interrupt_sleepers_after(std::min(2 * delay, kLongest));
  });
}

void Dispatcher::resume_sleepers() {
  for (;;) {
    const auto ready = std::find_if(sleepers_.begin(), sleepers_.end(), [](const Sleeper& sleeper) {
      const std::shared_ptr<File> file = sleeper.file.lock();
      return file && file->readable();
    });
    if (ready == sleepers_.end()) return;
    TrappedCall call = call_of(ready->notice);
    const std::shared_ptr<File> file = ready->file.lock();
    sleepers_.erase(ready);
    if (call.is_waiting()) run_command(call, file);
  }
}

}  // namespace runtime
