// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/launcher/supervisor.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <filesystem>

#include "verbs-runtime/cm/connection_manager.h"
#include "verbs-runtime/launcher/commentary.h"
#include "verbs-runtime/launcher/dispatcher.h"
#include "verbs-runtime/launcher/family.h"
#include "verbs-runtime/launcher/listeners.h"
#include "verbs-runtime/launcher/temporary_directory.h"
#include "verbs-runtime/wire/capture.h"

namespace runtime {

namespace {

void export_environment(const FileTree& tree) {
  namespace fs = std::filesystem;
  setenv("SYSFS_PATH", tree.sysfs().c_str(), 1);
  setenv(kRootVariable, tree.root().c_str(), 1);
  // Beside this program first, so that a build tree and a moved prefix both work.
  std::error_code ignored;
  const fs::path prefix = fs::read_symlink("/proc/self/exe", ignored).parent_path().parent_path();
  for (const fs::path& tools : {prefix / "libexec/uverbscheck", fs::path(UVERBSCHECK_TOOL_DIR)}) {
    if (!fs::is_directory(tools, ignored)) continue;
    setenv("VALGRIND_LIB", tools.c_str(), 1);
    return;
  }
}

// After the command has started, which must not inherit any of this.
void tune_own_process() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGTTOU, SIG_IGN);
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  prctl(PR_SET_TIMERSLACK, kMicrosecond);

  // From Linux 6.12 on, a short time slice lets us wake ahead of clients that spin.
  struct {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t slice, deadline, period;
  } scheduling{};
  if (syscall(SYS_sched_getattr, 0, &scheduling, sizeof scheduling, 0) != 0 ||
      scheduling.policy != SCHED_OTHER)
    return;
  scheduling.slice = 100 * kMicrosecond;
  syscall(SYS_sched_setattr, 0, &scheduling, 0);
}

// Nothing tells us of a doorbell, so we look: constantly just after work, then ever more rarely.
class Pace {
 public:
  void saw_work(Nanoseconds time) { last_work_ = time; }
  void saw_command(Nanoseconds time) { last_command_ = time; }
  Nanoseconds pause(Nanoseconds time) const {
    if (time - last_work_ < kSpin) return 0;
    return std::min({std::max((time - last_work_) / 8, kAfterWork),
                     std::max((time - last_command_) / 8, kAfterCommand), kLongest});
  }

 private:
  // A command hints that work may follow. A shorter pause would fire between one command and the
  // next.
  static constexpr Nanoseconds kSpin = 20 * kMicrosecond, kAfterWork = 20 * kMicrosecond,
                               kAfterCommand = kMillisecond, kLongest = 4 * kMillisecond;
  Nanoseconds last_work_ = 0, last_command_ = 0;
};

int serve(EventLoop& loop, Fabric& fabric, Dispatcher& dispatcher, const Family& family) {
  pollfd sources[] = {{loop.fd(), POLLIN, 0}, {family.listener(), POLLIN, 0}};
  for (Pace pace;;) {
    if (const std::optional<int> status = family.exit_status()) return *status;
    if (fabric.step(now())) pace.saw_work(now());

    const Nanoseconds time = now();
    const Nanoseconds pause =
        std::clamp(loop.next_deadline() - time, Nanoseconds{0},
                   fabric.needs_polling() ? pace.pause(time) : 3600 * kSecond);
    const timespec timeout{pause / kSecond, pause % kSecond};
    if (ppoll(sources, std::size(sources), &timeout, nullptr) < 0 && errno != EINTR)
      fail_with_errno("ppoll");

    // Closes come first: a call that follows one must not find the old objects.
    if (sources[0].revents != 0 || sources[1].revents != 0) fabric.catch_up();
    if (sources[0].revents != 0) loop.dispatch();
    if (sources[1].revents & POLLIN) {
      if (dispatcher.serve_next()) pace.saw_command(now());
    } else if (sources[1].revents != 0) {
      sources[1].fd = -1;  // the last process has gone
    }
    loop.run_timers(now());
    dispatcher.resume_sleepers();
  }
}

}  // namespace

int supervise(const Settings& settings) {
  std::optional<wire::Capture> capture;
  if (!settings.capture_file.empty()) capture.emplace(settings.capture_file);
  const sigset_t original_mask = block_forwarded_signals();
  const TemporaryDirectory directory;
  EventLoop loop;
  Topology topology(loop, settings.shape);
  FileTree tree(topology, directory.path());
  create_listener_directory(tree.root());
  export_environment(tree);

  Commentary commentary;
  Fabric fabric(topology);
  if (settings.explain) fabric.explainer = &commentary;
  Timer capture_flush(loop);
  if (capture) {
    fabric.capture = [&](Bytes frame) {
      capture->write(frame);
      // So that the file can be read while the command runs.
      if (!capture_flush.running())
        capture_flush.start(100 * kMillisecond, [&] { capture->push(); });
    };
  }
  topology.on_change = [&](const Port& port) { tree.update(port); };
  FileTable files(loop);
  ConnectionManager connections(files, fabric, [&](uint16_t number, bool listening) {
    mark_listener(tree.root(), number, listening);
  });
  const std::unique_ptr<FileTable, void (*)(FileTable*)> close_files_first(
      &files, [](FileTable* table) { table->clear(); });

  Family family(loop, settings.command, original_mask);
  tune_own_process();
  Dispatcher dispatcher(loop, family.listener(), files, tree, fabric.explainer, settings.memlock,
                        [&](const Node& node) {
                          return &node == &kCmNode
                                     ? connections.open()
                                     : Context::open(fabric,
                                                     *std::ranges::find(topology.devices, &node,
                                                                        [](const Device& device) {
                                                                          return &device.node;
                                                                        }),
                                                     *settings.driver, files, settings.abi);
                        });
  const int status = serve(loop, fabric, dispatcher, family);
  commentary.print_counts();
  if (capture) capture->flush();
  return status;
}

}  // namespace runtime
