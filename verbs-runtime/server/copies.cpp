// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/server/copies.h"

#include <linux/net.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "verbs-runtime/base/processes.h"

namespace runtime {

namespace {

class Copy {
 public:
  Copy(TrappedCall& call, DescriptorRange range, const FileTable& files)
      : call_(call), range_(range), files_(files) {}

  std::vector<Stray> serve();

 private:
  bool is_node(const Inode& inode) const {
    const std::shared_ptr<File> file = files_.find(inode);
    return file && file->node();
  }
  void note(const std::string& link, bool is_sent) {
    if (const Inode inode = inode_behind(link); is_node(inode)) strays_.push_back({inode, is_sent});
  }
  void duplicate(bool close_on_exec, int lowest);
  void send(uint64_t address);
  void send_many(uint64_t address, uint32_t count);

  TrappedCall& call_;
  DescriptorRange range_;
  const FileTable& files_;
  std::vector<Stray> strays_;
};

void Copy::duplicate(bool close_on_exec, int lowest) {
  const int fd = call_.int_argument(0);
  note(call_.fd_path(fd), false);
  if (strays_.empty() || lowest < 0) return;
  const Fd process(static_cast<int>(syscall(SYS_pidfd_open, call_.process(), 0)));
  const Fd file(static_cast<int>(syscall(SYS_pidfd_getfd, process.get(), fd, 0)));
  if (file && inode_of(file) == strays_[0].inode &&
      answer_within(call_, range_, file, close_on_exec, lowest))
    strays_.clear();
}

// What cannot be read is left for the kernel to refuse.
void Copy::send(uint64_t address) {
  constexpr size_t kLongestControl = 128 * 1024;
  msghdr message{};
  if (!call_.memory().read(address, &message, sizeof message)) return;
  std::vector<uint8_t> control(std::min<size_t>(message.msg_controllen, kLongestControl));
  if (!call_.memory().read(reinterpret_cast<uintptr_t>(message.msg_control), control.data(),
                           control.size()))
    return;
  constexpr size_t kMostRights = 253;
  size_t rights = 0;
  cmsghdr header{};
  for (size_t start = 0; start + sizeof header <= control.size();
       start += CMSG_ALIGN(header.cmsg_len)) {
    std::memcpy(&header, &control[start], sizeof header);
    if (header.cmsg_len < sizeof header || header.cmsg_len > control.size() - start) return;
    if (header.cmsg_level != SOL_SOCKET || header.cmsg_type != SCM_RIGHTS) continue;
    for (size_t offset = CMSG_LEN(0); offset + sizeof(int) <= header.cmsg_len;
         offset += sizeof(int)) {
      if (++rights > kMostRights) return;
      int fd = 0;
      std::memcpy(&fd, &control[start + offset], sizeof fd);
      note(call_.fd_path(fd), true);
    }
  }
}

void Copy::send_many(uint64_t address, uint32_t count) {
  for (uint32_t index = 0; index < std::min<uint32_t>(count, UIO_MAXIOV); ++index)
    send(address + index * sizeof(mmsghdr));
}

std::vector<Stray> Copy::serve() {
  switch (call_.number()) {
    case SYS_dup:
      duplicate(false, 0);
      break;
    case SYS_fcntl:
      duplicate(call_.int_argument(1) == F_DUPFD_CLOEXEC, call_.int_argument(2));
      break;
#ifdef SYS_dup2
    case SYS_dup2:
#endif
    case SYS_dup3:
      if (!range_.traps(call_.int_argument(1))) note(call_.fd_path(call_.int_argument(0)), false);
      break;
    case SYS_pidfd_getfd:
      if (const auto holder = call_.info(call_.int_argument(0), "Pid", 10)) {
        note(proc_path(static_cast<pid_t>(*holder), "fd/" + std::to_string(call_.int_argument(1))),
             false);
      }
      break;
    case SYS_sendmsg:
      send(call_.argument(1));
      break;
    case SYS_sendmmsg:
      send_many(call_.argument(1), call_.argument(2));
      break;
#ifdef SYS_socketcall
    // libseccomp traps the two above by this way too.
    case SYS_socketcall:
      if (uint64_t arguments[3];
          call_.memory().read(call_.argument(1), arguments, sizeof arguments))
        send_many(arguments[1], call_.argument(0) == SYS_SENDMMSG ? arguments[2] : 1);
      break;
#endif
    default:
      break;
  }
  return std::move(strays_);
}

}  // namespace

bool answer_within(TrappedCall& call, DescriptorRange range, const Fd& file, bool close_on_exec,
                   int lowest) {
  // Valgrind keeps the descriptors just below the limit for itself.
  constexpr rlim_t kLeftAtTheTop = 16;
  rlimit limit{};
  if (prlimit(static_cast<pid_t>(call.thread()), RLIMIT_NOFILE, nullptr, &limit) != 0)
    limit.rlim_cur = RLIM_INFINITY;
  // From the top, which another thread's open() is the last to take.
  for (int number = static_cast<int>(range.first + range.count) - 1;
       number >= std::max<int>(lowest, range.first); --number) {
    if (number + kLeftAtTheTop >= limit.rlim_cur || call.is_open(number)) continue;
    try {
      call.answer_with(file, close_on_exec, number);
      return true;
    } catch (const Refusal& refusal) {
      // It is past a limit that we could not read.
      if (refusal.error != EBADF) throw;
    }
  }
  return false;
}

std::vector<Stray> serve_copy(TrappedCall& call, DescriptorRange range, const FileTable& files) {
  if (files.empty()) return {};
  return Copy(call, range, files).serve();
}

}  // namespace runtime
