// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/launcher/supervisor.h"

#include <paths.h>

#include <filesystem>
#include <thread>

#include "verbs-runtime/base/processes.h"
#include "verbs-runtime/control/listeners.h"
#include "verbs-runtime/control/sockets.h"
#include "verbs-runtime/launcher/connection.h"
#include "verbs-runtime/launcher/family.h"
#include "verbs-runtime/launcher/shared_fabric.h"

namespace runtime {

using control::Kind;

namespace {

// The machine may have no Valgrind but the tool's private one.
void put_first_on_path(const std::string& directory) {
  const char* path = getenv("PATH");
  setenv("PATH", (directory + ':' + (path ? path : _PATH_DEFPATH)).c_str(), 1);
}

void export_environment(const std::string& root) {
  namespace fs = std::filesystem;
  setenv("SYSFS_PATH", (root + "/sys").c_str(), 1);
  setenv(kRootVariable, root.c_str(), 1);
  // Beside this program first, so that a build tree and a moved prefix both work.
  std::error_code ignored;
  const fs::path prefix = fs::read_symlink("/proc/self/exe", ignored).parent_path().parent_path();
  for (const fs::path& tools : {prefix / "libexec/uverbscheck", fs::path(UVERBSCHECK_TOOL_DIR)}) {
    if (!fs::is_directory(tools, ignored)) continue;
    setenv("VALGRIND_LIB", tools.c_str(), 1);
    if (fs::is_directory(tools / "valgrind", ignored)) put_first_on_path(tools / "bin");
    return;
  }
}

// What only the family's ancestor may do.
void serve_request(Follower& follower, const control::Message& request, control::Line& line) {
  const auto process = static_cast<pid_t>(request.subject.process);
  const Inode file{request.subject.device, request.subject.inode};
  if (request.kind == Kind::kForget) return follower.forget(file);
  if (request.kind == Kind::kLend) {
    const Fd mem = Fd::open(proc_path(process, "mem"), O_RDWR);
    const Fd maps = Fd::open(proc_path(process, "maps"), O_RDONLY);
    if (mem && maps) return line.send({Kind::kDone}, {mem.get(), maps.get()});
  }
  if (request.kind == Kind::kFollow) follower.follow(file, process);
  line.send({Kind::kDone});
}

class Supervisor {
 public:
  explicit Supervisor(const Settings& settings);
  int run();

 private:
  int run_alone();
  int run_shared();
  int run_command(Connection& connection, const std::string& root);
  void attach(Connection& connection, Child& command) const;

  const Settings& settings_;
  const control::Message join_;
  Fd capture_;
  sigset_t original_mask_{};
  EventLoop loop_;
};

Supervisor::Supervisor(const Settings& settings)
    : settings_(settings), join_{.kind = Kind::kJoin, .shape = settings.asked} {
  if (settings.capture_file.empty()) return;
  capture_ = Fd::open(settings.capture_file, O_WRONLY | O_CREAT | O_TRUNC, 0666);
  if (!capture_) fail_with_errno("cannot write " + settings.capture_file);
}

int Supervisor::run() {
  return settings_.fabric.empty() ? run_alone() : run_shared();
}

int Supervisor::run_alone() {
  original_mask_ = block_forwarded_signals();
  Server server(loop_, *settings_.driver, settings_.shape());
  auto [ours, theirs] = control::socket_pair();
  server.admit(std::move(theirs));
  Connection connection(loop_, std::move(ours), &server);
  return run_command(connection, connection.ask(join_));
}

int Supervisor::run_shared() {
  // Another launcher may be starting the fabric just now, or its last may be leaving.
  for (const Nanoseconds deadline = now() + 10 * kSecond; now() < deadline;
       std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
    Fd socket = reach_or_start_fabric(settings_);
    if (!socket) continue;
    Connection connection(loop_, std::move(socket));
    std::string root;
    try {
      root = connection.ask(join_);
    } catch (const FabricEnded&) {
      continue;
    }
    if (access(root.c_str(), X_OK) != 0)
      fail_with_errno("that fabric was started in another container, or has lost " + root);
    original_mask_ = block_forwarded_signals();
    return run_command(connection, root);
  }
  throw std::runtime_error("the fabric " + settings_.fabric +
                           " does not answer, and its name is taken. Choose another");
}

void Supervisor::attach(Connection& connection, Child& command) const {
  // The server's copy is then the only one, so no call waits for a server that has died.
  const Fd listener = std::move(command.listener);
  std::vector<int> descriptors{listener.get(), STDERR_FILENO};
  if (capture_) descriptors.push_back(capture_.get());
  connection.ask({.kind = Kind::kAttach,
                  .terms = {.memlock = settings_.memlock,
                            .trapped = command.trapped,
                            .command = static_cast<uint32_t>(command.id),
                            .has_ioctl = settings_.abi == Abi::kIoctl,
                            .explains = settings_.explain},
                  .text = settings_.capture_file},
                 descriptors);
}

int Supervisor::run_command(Connection& connection, const std::string& root) {
  for (const std::string& event : settings_.injections)
    connection.ask({.kind = Kind::kInject, .text = event});
  export_environment(root);
  Family family(loop_, {settings_.command, original_mask_, root, settings_.trap});
  tune_own_process();
  connection.serve = std::bind_front(serve_request, std::ref(family.follower()));
  attach(connection, family.command());
  family.command().start();
  connection.run_until([&] { return family.exit_status().has_value(); });
  connection.leave();
  return family.exit_status().value_or(0);
}

}  // namespace

int supervise(const Settings& settings) {
  return Supervisor(settings).run();
}

}  // namespace runtime
