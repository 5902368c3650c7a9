#include "tests/providers/kernel/supervisor.h"

#include <linux/netlink.h>
#include <poll.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>

namespace mock {
namespace {

using runtime::Fd;
using runtime::TrappedCall;

// Returns the listener. The filter holds for this thread and its children only.
int trap_calls() {
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
  const auto int_is = [](unsigned argument, uint32_t value) {
    return scmp_arg_cmp{argument, SCMP_CMP_MASKED_EQ, UINT32_MAX, value};
  };
  for (const int number :
       {SCMP_SYS(openat), SCMP_SYS(stat), SCMP_SYS(newfstatat), SCMP_SYS(fstat), SCMP_SYS(statx),
        SCMP_SYS(bind), SCMP_SYS(getsockname), SCMP_SYS(sendmsg), SCMP_SYS(recvmsg)})
    seccomp_rule_add(filter, SCMP_ACT_NOTIFY, number, 0);
  // Valgrind's scheduler lock writes single bytes, all the time.
  seccomp_rule_add(filter, SCMP_ACT_NOTIFY, SCMP_SYS(write), 1, scmp_arg_cmp{2, SCMP_CMP_NE, 1, 0});
  seccomp_rule_add(filter, SCMP_ACT_NOTIFY, SCMP_SYS(ioctl), 1, int_is(1, RDMA_VERBS_IOCTL));
  seccomp_rule_add(filter, SCMP_ACT_NOTIFY, SCMP_SYS(socket), 2, int_is(0, AF_NETLINK),
                   int_is(2, NETLINK_RDMA));
  const int listener = seccomp_load(filter) == 0 ? seccomp_notify_fd(filter) : -1;
  seccomp_release(filter);
  return listener;
}

int run_to_its_end(char** command) {
  constexpr int kNotFound = 127, kSignalled = 128;
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execvp(command[0], command);
    perror(command[0]);
    _exit(kNotFound);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child) return kNotFound;
  return WIFEXITED(status) ? WEXITSTATUS(status) : kSignalled + WTERMSIG(status);
}

class Server {
 public:
  explicit Server(Devices& devices) : devices_(devices), files_(loop_) {}

  void serve_next(int listener) {
    // Lets go of the files that have been closed.
    if (pollfd closes{loop_.fd(), POLLIN, 0}; poll(&closes, 1, 0) > 0) loop_.dispatch();
    seccomp_notif notice{};
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &notice) != 0) return;
    TrappedCall call(listener, notice, files_);
    try {
      serve(call);
    } catch (const runtime::Refusal& refusal) {
      call.answer(-refusal.error);
    }
    if (!call.answered()) call.pass();
  }

 private:
  void serve(TrappedCall& call) {
    switch (call.number()) {
      case SYS_socket:
        return call.answer_with(Netlink::open(devices_, files_), true);
      case SYS_openat:
        if (Device* device = device_at(call, 1))
          call.answer_with(Context::open(*device, files_), call.argument(2) & O_CLOEXEC);
        return;
      case SCMP_SYS(stat):
        return stat_node(call, device_at(call, 0), call.argument(1));
      case SYS_fstat:
        return stat_node(call, device_behind(call), call.argument(1));
      case SYS_newfstatat:
        return stat_node(call, device_at(call, 1), call.argument(2));
      case SYS_statx:
        return statx_node(call, device_at(call, 1), call.argument(4));
      default:
        return serve_file(call);
    }
  }

  static void serve_file(TrappedCall& call) {
    const std::shared_ptr<runtime::File> file = call.file(call.int_argument(0));
    if (!file) return;
    if (call.number() == SYS_write) {
      file->write(call, call.argument(1), call.argument(2));
      call.complete();
    } else if (call.number() == SYS_ioctl) {
      file->ioctl(call, call.argument(2));
      call.answer(0);
    } else if (auto* socket = dynamic_cast<Netlink*>(file.get())) {
      call.answer(socket->serve(call));
    }
  }

  // The device that the call's descriptor is open on, or null.
  static Device* device_behind(TrappedCall& call) {
    const auto context = std::dynamic_pointer_cast<Context>(call.file(call.int_argument(0)));
    return context ? &context->device : nullptr;
  }

  // The same for a call that takes a path.
  Device* device_at(TrappedCall& call, size_t path_argument) {
    char path[32] = {};
    const uint64_t address = call.argument(path_argument);
    const size_t on_its_page = std::min(sizeof path - 1, kPage - address % kPage);
    const iovec parts[] = {runtime::range(address, on_its_page),
                           runtime::range(address + on_its_page, sizeof path - 1 - on_its_page)};
    call.memory().gather(parts, path, sizeof path - 1);
    if (path[0] == '\0' && path_argument != 0) return device_behind(call);
    for (Device& device : devices_) {
      if ("/dev/infiniband/" + device.node_name == path) return &device;
    }
    return nullptr;
  }

  static constexpr uint16_t kNodeMode = S_IFCHR | 0666;

  static void stat_node(TrappedCall& call, const Device* device, uint64_t buffer) {
    if (!device) return;
    struct stat status {};
    status.st_ino = device->index + 1;
    status.st_mode = kNodeMode;
    status.st_rdev = device->node_number;
    call.memory().store(buffer, status);
    call.answer(0);
  }

  static void statx_node(TrappedCall& call, const Device* device, uint64_t buffer) {
    if (!device) return;
    struct statx status {};
    status.stx_mask = STATX_BASIC_STATS;
    status.stx_ino = device->index + 1;
    status.stx_mode = kNodeMode;
    status.stx_rdev_major = major(device->node_number);
    status.stx_rdev_minor = minor(device->node_number);
    call.memory().store(buffer, status);
    call.answer(0);
  }

  Devices& devices_;
  runtime::EventLoop loop_;
  runtime::FileTable files_;
};

}  // namespace

int supervise(Devices& devices, char** command) {
  const Sysfs sysfs(devices);
  setenv("SYSFS_PATH", sysfs.root().c_str(), 1);
  Server server(devices);

  // A thread takes the filter and starts the command. It shares our descriptors, so it need only
  // tell us the listener's number. It does so with a call that is not trapped.
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
    runtime::fail_with_errno("socketpair");
  const Fd ours(ends[0]);
  int status = 0;
  const std::jthread starter([&status, command, theirs = Fd(ends[1])] {
    const int listener = trap_calls();
    send(theirs.get(), &listener, sizeof listener, 0);
    if (listener >= 0) status = run_to_its_end(command);
    shutdown(theirs.get(), SHUT_RDWR);
  });
  int listener = -1;
  if (recv(ours.get(), &listener, sizeof listener, 0) < 0 || listener < 0)
    throw std::runtime_error("seccomp user notification is not available");

  pollfd sources[] = {{listener, POLLIN, 0}, {ours.get(), POLLIN, 0}};
  while (sources[1].revents == 0) {
    if (poll(sources, std::size(sources), -1) > 0 && sources[0].revents & POLLIN)
      server.serve_next(listener);
  }
  return status;
}

}  // namespace mock
