// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/launcher/filter.h"

#include <linux/filter.h>
#include <linux/netlink.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include <memory>

#include "verbs-runtime/base/error.h"
#include "verbs-runtime/control/path_calls.h"
#include "verbs-runtime/control/sockets.h"
#include "verbs-runtime/launcher/registers.h"

namespace runtime {

namespace {

using Action = PathCall::Action;
using Condition = scmp_arg_cmp;

Condition bits_are(int argument, uint64_t mask, uint64_t value) {
  return {static_cast<unsigned>(argument), SCMP_CMP_MASKED_EQ, mask, value};
}

Condition int_is(int argument, uint32_t value) {
  return bits_are(argument, UINT32_MAX, value);
}

class Rules {
 public:
  explicit Rules(DescriptorRange range)
      : in_range_(bits_are(0, UINT32_MAX & ~(range.count - 1), range.first)) {
    if (!filter_) throw std::bad_alloc();
    check(seccomp_attr_set(filter_.get(), SCMP_FLTATR_API_SYSRAWRC, 1));
    check(seccomp_attr_set(filter_.get(), SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW));
    // The filter runs for each write(), so that is looked for first.
    check(seccomp_syscall_priority(filter_.get(), SYS_write, UINT8_MAX));
    trap(SYS_ioctl, {int_is(1, RDMA_VERBS_IOCTL)});
    // Or the libraries would find the machine's own devices there, and not look in sysfs.
    add(SCMP_ACT_ERRNO(EPROTONOSUPPORT), SYS_socket,
        {int_is(0, AF_NETLINK), int_is(2, NETLINK_RDMA)});
  }

  void trap_everything();
  void trap_open_nodes();
  void trap_copies();
  void trap_lookups();

  std::string instructions() const {
    const Fd program(memfd_create("filter", MFD_CLOEXEC));
    check(seccomp_export_bpf(filter_.get(), program.get()));
    return read_file(program.path());
  }

 private:
  static void check(int result) {
    if (result != 0) throw std::runtime_error(seccomp_advice(-result));
  }
  void add(uint32_t action, int call, std::initializer_list<Condition> conditions) {
    check(
        seccomp_rule_add_array(filter_.get(), action, call, conditions.size(), conditions.begin()));
  }
  void trap(int call, std::initializer_list<Condition> conditions = {}) {
    add(SCMP_ACT_NOTIFY, call, conditions);
  }

  std::unique_ptr<void, void (*)(void*)> filter_{seccomp_init(SCMP_ACT_ALLOW), seccomp_release};
  Condition in_range_;
};

void Rules::trap_everything() {
  for (const PathCall& call : kPathCalls) trap(call.number);
  // Valgrind's scheduler lock writes single bytes, all the time.
  trap(SYS_write, {{2, SCMP_CMP_NE, 1, 0}});
}

void Rules::trap_open_nodes() {
  // Flags that nobody opens a node with.
  constexpr uint32_t kForFiles =
      O_CREAT | O_TRUNC | O_APPEND | O_DIRECTORY | O_NOFOLLOW | O_DIRECT | O_DSYNC | O_PATH;
  const Condition marked = bits_are(kMarkedArgument, ~uint64_t{UINT32_MAX}, kTrapMark);
  for (const Condition& ours : {in_range_, marked}) {
    trap(SYS_write, {ours});
    for (const PathCall& call : kPathCalls) {
      if (call.path == PathCall::kNone) trap(call.number, {ours});
      if (call.at_flags != PathCall::kNone && call.action != Action::kAccess)
        trap(call.number, {ours, bits_are(call.at_flags, AT_EMPTY_PATH, AT_EMPTY_PATH)});
    }
  }
  for (const PathCall& call : kPathCalls) {
    // Its flags are in memory.
    if (call.action == Action::kOpenHow) trap(call.number);
    if (call.action != Action::kOpen) continue;
    trap(call.number, {bits_are(call.detail, O_ACCMODE | kForFiles, O_RDWR)});
    // A shell's <>.
    trap(call.number, {int_is(call.detail, O_RDWR | O_CREAT), int_is(call.detail + 1, 0666)});
  }
}

void Rules::trap_copies() {
  trap(SYS_dup, {in_range_});
#ifdef SYS_dup2
  trap(SYS_dup2, {in_range_});
#endif
  trap(SYS_dup3, {in_range_});
  for (const int command : {F_DUPFD, F_DUPFD_CLOEXEC})
    trap(SYS_fcntl, {in_range_, int_is(1, command)});
  // What these copy is not among their arguments.
  trap(SYS_pidfd_getfd);
  trap(SYS_sendmmsg);
  trap(SYS_sendmsg, {{3, SCMP_CMP_NE, control::kOwnSendmsg, 0}});
}

// A lookup from an open directory needs no trap: if that is ours, it is in the tree already.
void Rules::trap_lookups() {
  for (const PathCall& call : kPathCalls) {
    if (call.path == PathCall::kNone || call.action == Action::kOpenHow) continue;
    const Condition reads = bits_are(call.detail, O_ACCMODE | O_CREAT, O_RDONLY);
    if (call.directory == PathCall::kNone) {
      call.action == Action::kOpen ? trap(call.number, {reads}) : trap(call.number);
    } else {
      const Condition by_path = int_is(call.directory, AT_FDCWD);
      call.action == Action::kOpen ? trap(call.number, {by_path, reads})
                                   : trap(call.number, {by_path});
    }
  }
}

}  // namespace

bool takes_trap_mark(uint64_t call) {
  return call == SYS_write || call == SYS_fstat || call == SYS_newfstatat || call == SYS_statx;
}

Filter::Filter(Trap trap, DescriptorRange range) {
  Rules rules(range);
  if (trap == Trap::kAll) {
    rules.trap_everything();
  } else {
    rules.trap_open_nodes();
    rules.trap_copies();
  }
  if (trap == Trap::kPaths) rules.trap_lookups();
  instructions_ = rules.instructions();
}

// libseccomp 2.5 cannot load with these flags.
int Filter::load() {
  const sock_fprog program{static_cast<uint16_t>(instructions_.size() / sizeof(sock_filter)),
                           reinterpret_cast<sock_filter*>(instructions_.data())};
  // This is no sandbox, so it need not slow the program with speculation barriers.
  constexpr unsigned kFlags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
  // From Linux 5.19 on: a signal does not cancel a call that we are carrying out.
  constexpr unsigned kWaitKillable = 1 << 5;
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  long listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, kFlags | kWaitKillable, &program);
  if (listener < 0 && errno == EINVAL)
    listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, kFlags, &program);
  return listener < 0 ? -errno : static_cast<int>(listener);
}

std::string seccomp_advice(int error) {
  if (error == EBUSY)
    return "another program, perhaps an outer uverbs-run, already supervises this one's system "
           "calls, and Linux allows only one. Run the command without the inner uverbs-run";
  return std::string("seccomp user notification is not available (") + std::strerror(error) +
         "). It needs Linux 5.14 or later and the seccomp() system call; in a container, allow "
         "that call or use --security-opt seccomp=unconfined. Put valgrind inside uverbs-run, not "
         "around it";
}

}  // namespace runtime
