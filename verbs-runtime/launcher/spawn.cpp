// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/launcher/spawn.h"

#include <linux/filter.h>
#include <linux/netlink.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <cstdio>

#include "verbs-runtime/launcher/path_calls.h"

namespace runtime {

namespace {

std::string seccomp_advice(int error) {
  if (error == EBUSY)
    return "another program, perhaps an outer uverbs-run, already supervises this one's system "
           "calls, and Linux allows only one. Run the command without the inner uverbs-run";
  return std::string("seccomp user notification is not available (") + std::strerror(error) +
         "). It needs Linux 5.14 or later and the seccomp() system call; in a container, allow "
         "that call or use --security-opt seccomp=unconfined. Put valgrind inside uverbs-run, not "
         "around it";
}

// The program, as BPF instructions.
std::string compile_filter() {
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
  if (!filter) throw std::bad_alloc();
  int error = 0;
  const auto step = [&error](int result) { error = error != 0 ? error : result; };
  const auto int_is = [](unsigned argument, uint32_t value) {
    return scmp_arg_cmp{argument, SCMP_CMP_MASKED_EQ, UINT32_MAX, value};
  };

  step(seccomp_attr_set(filter, SCMP_FLTATR_API_SYSRAWRC, 1));
  step(seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW));
  for (const int number : path_call_numbers())
    step(seccomp_rule_add(filter, SCMP_ACT_NOTIFY, number, 0));
  // Valgrind's scheduler lock writes single bytes, all the time.
  step(seccomp_rule_add(filter, SCMP_ACT_NOTIFY, SCMP_SYS(write), 1,
                        scmp_arg_cmp{2, SCMP_CMP_NE, 1, 0}));
  step(seccomp_rule_add(filter, SCMP_ACT_NOTIFY, SCMP_SYS(ioctl), 1, int_is(1, RDMA_VERBS_IOCTL)));
  // Or the libraries would find the machine's own devices there, and not look in sysfs.
  step(seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPROTONOSUPPORT), SCMP_SYS(socket), 2,
                        int_is(0, AF_NETLINK), int_is(2, NETLINK_RDMA)));
  const Fd program(memfd_create("filter", MFD_CLOEXEC));
  step(seccomp_export_bpf(filter, program.get()));
  seccomp_release(filter);
  if (error != 0) throw std::runtime_error(seccomp_advice(-error));
  return read_file(program.path());
}

// Returns the listener, or a negative errno. libseccomp 2.5 cannot load with these flags.
int load_filter(std::string& instructions) {
  const sock_fprog program{static_cast<uint16_t>(instructions.size() / sizeof(sock_filter)),
                           reinterpret_cast<sock_filter*>(instructions.data())};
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

// An errno, and with 0 a descriptor.
struct Report {
  int error = 0;
  iovec data{&error, sizeof error};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
  msghdr message{
      .msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};

  cmsghdr* rights() { return reinterpret_cast<cmsghdr*>(control); }
};

[[noreturn]] void become(const std::vector<std::string>& command, const sigset_t& mask,
                         std::string& filter, const Fd& channel) {
  constexpr int kCannotRun = 126, kNotFound = 127;
  // Without us, its every open() would fail.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const int listener = load_filter(filter);
  Report report;
  if (listener < 0) {
    report.error = -listener;
    report.message.msg_controllen = 0;
  } else {
    *report.rights() = {
        .cmsg_len = CMSG_LEN(sizeof listener), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    std::memcpy(CMSG_DATA(report.rights()), &listener, sizeof listener);
  }
  char go = 0;
  if (sendmsg(channel.get(), &report.message, 0) < 0 || read(channel.get(), &go, 1) != 1)
    _exit(kCannotRun);
  close(listener);

  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& argument : command)
    arguments.push_back(const_cast<char*>(argument.c_str()));
  arguments.push_back(nullptr);
  sigprocmask(SIG_SETMASK, &mask, nullptr);
  execvp(arguments[0], arguments.data());
  const int error = errno;
  std::fprintf(stderr, "uverbs-run: cannot run %s: %s\n", arguments[0], std::strerror(error));
  _exit(error == ENOENT ? kNotFound : kCannotRun);
}

Fd receive_listener(const Fd& channel) {
  Report report;
  if (recvmsg(channel.get(), &report.message, MSG_CMSG_CLOEXEC) != sizeof report.error)
    report.error = EPERM;  // a policy killed it
  if (report.error == 0 && report.message.msg_controllen == 0)
    throw std::runtime_error("too many open files");
  if (report.error != 0) throw std::runtime_error(seccomp_advice(report.error));
  int listener = -1;
  std::memcpy(&listener, CMSG_DATA(report.rights()), sizeof listener);
  return Fd(listener);
}

void require_memory_access(pid_t child) {
  // After fork() the child has this variable at the same address.
  static int probe = 0;
  ThreadMemory memory(child);
  const auto address = reinterpret_cast<uintptr_t>(&probe);
  if (!memory.read(address, &probe, sizeof probe) || !memory.write(address, &probe, sizeof probe)) {
    throw std::runtime_error("cannot reach the command's memory " + memory_access_advice(errno));
  }
  if (!memory.mapped(address, sizeof probe, true))
    throw std::runtime_error(
        "cannot read the command's entries in /proc. Mount a /proc that belongs to this PID "
        "namespace");
}

}  // namespace

Child spawn(const std::vector<std::string>& command, const sigset_t& mask) {
  std::string filter = compile_filter();
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
    fail_with_errno("socketpair");
  Fd ours(ends[0]), theirs(ends[1]);
  const pid_t id = fork();
  if (id < 0) fail_with_errno("fork");
  if (id == 0) {
    ours = Fd();
    become(command, mask, filter, theirs);
  }
  theirs = Fd();
  try {
    Child child{id, receive_listener(ours)};
    require_memory_access(id);
    if (send(ours.get(), "", 1, MSG_NOSIGNAL) != 1) fail_with_errno("cannot start the command");
    return child;
  } catch (...) {
    kill(id, SIGKILL);
    waitpid(id, nullptr, 0);
    throw;
  }
}

}  // namespace runtime
