// SPDX-License-Identifier: GPL-2.0-or-later
// A preload that keeps a shared fabric's server out of other processes' memory, as Yama does.

#include <linux/fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <string_view>

namespace {

bool is_denied() {
  char name[16] = {};
  prctl(PR_GET_NAME, name);
  if (std::string_view(name) != "uverbs-fabric") return false;
  errno = EPERM;
  return true;
}

}  // namespace

// Under other names, so that the C library's declarations do not apply.
long read_memory(long id, long local, long locals, long remote, long remotes,
                 long flags) asm("process_vm_readv");
long write_memory(long id, long local, long locals, long remote, long remotes,
                  long flags) asm("process_vm_writev");
long open_file(const char* path, long flags, long mode) asm("open");

long read_memory(long id, long local, long locals, long remote, long remotes, long flags) {
  return is_denied() ? -1
                     : syscall(SYS_process_vm_readv, id, local, locals, remote, remotes, flags);
}

long write_memory(long id, long local, long locals, long remote, long remotes, long flags) {
  return is_denied() ? -1
                     : syscall(SYS_process_vm_writev, id, local, locals, remote, remotes, flags);
}

long open_file(const char* path, long flags, long mode) {
  if (std::string_view(path).ends_with("/mem") && is_denied()) return -1;
  return syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}
