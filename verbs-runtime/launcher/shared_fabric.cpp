// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/launcher/shared_fabric.h"

#include <sys/prctl.h>
#include <sys/wait.h>

#include "verbs-runtime/control/sockets.h"
#include "verbs-runtime/server/server.h"

namespace runtime {

namespace {

// It keeps nothing of the first launcher's: no terminal, no directory, and no pipe whose reader
// waits for the end.
void detach_from_launcher(const Fd& entrance, const Fd& founder) {
  setsid();
  prctl(PR_SET_NAME, "uverbs-fabric");
  close_all_but(0, {entrance.get(), founder.get()});
  for (int standard = 0; standard <= STDERR_FILENO; ++standard) open("/dev/null", O_RDWR);
  tune_own_process();
}

[[noreturn]] void serve_fabric(const Settings& settings, Fd entrance, Fd founder) {
  detach_from_launcher(entrance, founder);
  try {
    EventLoop loop;
    Server server(loop, *settings.driver, settings.shape(), std::move(entrance));
    std::ignore = chdir("/");
    server.admit(std::exchange(founder, Fd()));
    server.run_until([&] { return server.is_deserted(); });
  } catch (const std::exception& error) {
    // As the answer to its request, which has to be read: a close would otherwise discard this.
    control::Packet request;
    control::receive_packet(founder, control::Message::kLongest, request);
    control::send_packet(founder,
                         control::encode({.kind = control::Kind::kRefused, .text = error.what()}));
  } catch (const Refusal&) {
    // The launchers say that the fabric has ended.
  }
  _exit(0);
}

}  // namespace

Fd reach_or_start_fabric(const Settings& settings) {
  const auto address = control::Address::of_fabric(settings.fabric);
  if (Fd socket = address.connect()) return socket;
  Fd entrance = address.listen();
  if (!entrance) return {};
  auto [ours, theirs] = control::socket_pair();
  // The server must not count as one of the command's family. So it is left an orphan, unless it
  // would then come back to us, as the first process of a container.
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  const bool adopts = getpid() == 1;
  const pid_t child = fork_unseen();
  if (child == 0) {
    if (adopts || fork() == 0) serve_fabric(settings, std::move(entrance), std::move(theirs));
    _exit(0);
  }
  if (!adopts) waitpid(child, nullptr, __WALL);
  return std::move(ours);
}

}  // namespace runtime
