// without-ioctl COMMAND...
// Makes the kernel answer RDMA_VERBS_IOCTL as one from before the ioctl did, which sends
// libibverbs down its write() route.
#include <rdma/rdma_user_ioctl_cmds.h>
#include <seccomp.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

int main(int argc, char** argv) {
  if (argc < 2) {
    fputs("usage: without-ioctl COMMAND...\n", stderr);
    return 2;
  }
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
  const scmp_arg_cmp is_verbs = {1, SCMP_CMP_MASKED_EQ, 0xffffffff, RDMA_VERBS_IOCTL};
  int error = -ENOMEM;
  if (filter)
    error = seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOTTY), SCMP_SYS(ioctl), 1, is_verbs);
  if (error == 0) error = seccomp_load(filter);
  if (error != 0) {
    fprintf(stderr, "without-ioctl: seccomp: %s\n", strerror(-error));
    return 1;
  }
  execvp(argv[1], argv + 1);
  perror(argv[1]);
  return 127;
}
