// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/launcher/dispatcher.h"

#include <sys/ioctl.h>
#include <sys/syscall.h>

namespace runtime {

namespace {

// Runs the action, and returns the errno that it ended with, or 0.
template <class Action>
int attempt(Action action) {
  try {
    action();
  } catch (const Refusal& refusal) {
    return refusal.error;
  } catch (const std::bad_alloc&) {
    return ENOMEM;
  }
  return 0;
}

}  // namespace

Dispatcher::Dispatcher(EventLoop& loop, int listener, const FileTable& files, const FileTree& tree,
                       Explainer* explainer, std::optional<uint64_t> memlock,
                       std::function<Fd(const Node&)> open_node)
    : listener_(listener),
      files_(files),
      tree_(tree),
      explainer_(explainer),
      memlock_(memlock),
      open_node_(std::move(open_node)),
      signal_check_(loop) {
  // From Linux 6.6 on, this hands the CPU straight over in both directions.
  constexpr unsigned long kSetFlags = SECCOMP_IOW(4, uint64_t), kSynchronousWakeUp = 1;
  ioctl(listener_, kSetFlags, kSynchronousWakeUp);
}

bool Dispatcher::serve_next() {
  seccomp_notif notice{};
  if (ioctl(listener_, SECCOMP_IOCTL_NOTIF_RECV, &notice) != 0) {
    if (errno == ENOENT || errno == EINTR) return false;
    fail_with_errno("cannot receive a trapped system call");
  }
  TrappedCall call(listener_, notice, files_, memlock_);
  if (call.number() != SYS_write && call.number() != SYS_ioctl) {
    const auto open = [&](const Node& node) { return open_for(call, node); };
    if (const int error = attempt([&] { serve_path_call(call, tree_, open); })) call.answer(-error);
  } else if (const std::shared_ptr<File> file = call.file(call.int_argument(0))) {
    run_command(call, file);
    return true;
  }
  if (!call.answered()) call.pass();
  return false;
}

Fd Dispatcher::open_for(const TrappedCall& call, const Node& node) {
  try {
    return open_node_(node);
  } catch (const Refusal& refusal) {
    if (explainer_) {
      explainer_->tell(
          {call.process(),
           Reason("Opening /dev/infiniband/{} failed with {}", node.name, ErrorName{refusal.error}),
           refusal.reason});
    }
    throw;
  }
}

void Dispatcher::run_command(TrappedCall& call, const std::shared_ptr<File>& file) {
  const bool is_write = call.number() == SYS_write;
  const int error = attempt([&] {
    if (is_write) {
      file->write(call, call.argument(1), call.argument(2));
    } else {
      file->ioctl(call, call.argument(2));
    }
  });
  if (call.answered()) return;
  if (error == EAGAIN && is_write && !call.is_nonblocking(call.int_argument(0))) {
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
      TrappedCall call(listener_, sleeper.notice, files_);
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
    TrappedCall call(listener_, ready->notice, files_);
    const std::shared_ptr<File> file = ready->file.lock();
    sleepers_.erase(ready);
    if (call.is_waiting()) run_command(call, file);
  }
}

}  // namespace runtime
