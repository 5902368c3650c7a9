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

Dispatcher::Dispatcher(int listener, const FileTable& files, const FileTree& tree,
                       std::function<Fd(const Node&)> open_node)
    : listener_(listener), files_(files), tree_(tree), open_node_(std::move(open_node)) {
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
  TrappedCall call(listener_, notice, files_);
  if (call.number() != SYS_write && call.number() != SYS_ioctl) {
    if (const int error = attempt([&] { serve_path_call(call, tree_, open_node_); }))
      call.answer(-error);
  } else if (const std::shared_ptr<File> file = call.file(call.int_argument(0))) {
    if (!repeats_cancelled(call)) run_command(call, file);
    return true;
  }
  if (!call.answered()) call.pass();
  return false;
}

bool Dispatcher::repeats_cancelled(TrappedCall& call) {
  auto entry = cancelled_.extract(call.notice().pid);
  if (!entry) return false;
  const Cancelled& earlier = entry.mapped();
  if (earlier.call.nr != call.number() ||
      !std::equal(earlier.call.args, earlier.call.args + 3, call.notice().data.args))
    return false;
  if (!earlier.record.replay(call.unrecorded_memory())) return false;
  if (!call.answer(earlier.result)) cancelled_.insert(std::move(entry));
  return true;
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
    std::erase_if(sleepers_, [this](const Sleeper& sleeper) {
      return !TrappedCall::is_waiting(listener_, sleeper.notice.id);
    });
    sleepers_.push_back({call.notice(), file});
  } else if (error != 0) {
    call.answer(-error);
  } else if (const int64_t result = is_write ? static_cast<int64_t>(call.argument(2)) : 0;
             !call.answer(result)) {
    cancelled_[call.notice().pid] = {call.notice().data, std::move(call.record()), result};
  }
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
    // A thread that a signal took away may have other uses for its buffer by now.
    if (TrappedCall::is_waiting(listener_, call.notice().id)) run_command(call, file);
  }
}

}  // namespace runtime
