// denying SYSCALL COMMAND...
//
// Runs a command as a container might: with one system call answered by EPERM.

#include <seccomp.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

int main(int argc, char** argv) {
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
  if (argc > 2 &&
      !seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), seccomp_syscall_resolve_name(argv[1]), 0) &&
      !seccomp_load(filter)) {
    execvp(argv[2], argv + 2);
  }
  perror("denying");
  return 99;
}
