// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/server/server.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <csignal>

#include "verbs-runtime/control/listeners.h"
#include "verbs-runtime/control/sockets.h"

namespace runtime {

namespace {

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

}  // namespace

// A private fabric's files can be read by clients that change their user.
Server::Server(EventLoop& loop, const Driver& driver, const Topology::Shape& shape, Fd entrance)
    : directory_(entrance ? 0700 : 0755),
      topology_(loop, shape),
      tree(topology_, directory_.path()),
      fabric(topology_),
      files(loop),
      driver_(driver),
      connections_(
          files, fabric,
          [this](uint16_t port, bool listening) { mark_listener(tree.root(), port, listening); }),
      entrance_(std::move(entrance)),
      inner_door_(control::Address::in_directory(tree.root()).listen()),
      door_pause_(loop) {
  create_listener_directory(tree.root());
  topology_.on_change = [this](const Port& port) { tree.update(port); };
  listen_on(entrance_);
  listen_on(inner_door_);
}

Server::~Server() {
  fabric.loop.forget(entrance_.get());
  fabric.loop.forget(inner_door_.get());
  guests_.clear();
  files.clear();
}

void Server::listen_on(const Fd& socket) {
  if (!socket) return;
  fabric.loop.watch(socket.get(), EPOLLIN, [this, &socket](uint32_t) {
    if (Fd caller = control::accept_own_user(socket)) return admit(std::move(caller));
    // A stranger who keeps calling, or a lack of descriptors, must not take all our time.
    fabric.loop.forget(socket.get());
    door_pause_.start(kMillisecond, [this] {
      listen_on(entrance_);
      listen_on(inner_door_);
    });
  });
}

bool Server::is_deserted() const {
  return has_had_members_ ? std::ranges::none_of(guests_, &Guest::is_member) : guests_.empty();
}

void Server::welcome() {
  has_had_members_ = true;
  last_farewell_ = Fd();
}

void Server::see_off(const control::Line& line) {
  if (is_deserted()) last_farewell_ = line.duplicate();
}

Fd Server::open(const Node& node, Abi abi) {
  for (Device& device : topology_.devices) {
    if (&node == &device.node) return Context::open(fabric, device, driver_, files, abi);
  }
  return connections_.open();
}

void Server::follow(Guest& owner, const Stray& stray, pid_t process, const Hold& hold) {
  strays_.insert(stray.inode);
  if (!stray.is_sent) return owner.follow(stray.inode, process, hold);
  for (Guest& guest : guests_) guest.follow(stray.inode, 0, hold);
}

void Server::count_the_audience() {
  fabric.explainer = std::ranges::any_of(guests_, &Guest::commentary) ? this : nullptr;
  fabric.capture = nullptr;
  if (std::ranges::none_of(guests_, &Guest::captures)) return;
  fabric.capture = [this](Bytes frame) {
    for (Guest& guest : guests_) guest.capture(frame);
  };
}

void Server::tell(const Incident& incident) {
  for (Guest& guest : guests_) {
    if (Commentary* commentary = guest.commentary()) commentary->tell(incident);
  }
}

void Server::count_flush(const Incident& cause) {
  for (Guest& guest : guests_) {
    if (Commentary* commentary = guest.commentary()) commentary->count_flush(cause);
  }
}

// Lets go of launchers that have gone, and tells the others of strays that have been closed.
void Server::sweep() {
  if (guests_.remove_if(std::mem_fn(&Guest::has_gone)) != 0) count_the_audience();
  std::erase_if(strays_, [this](const Inode& inode) {
    if (files.find(inode)) return false;
    for (Guest& guest : guests_) guest.forget(inode);
    return true;
  });
}

void Server::run_until(const std::function<bool()>& is_done) {
  EventLoop& loop = fabric.loop;
  std::vector<pollfd> sources;
  for (Pace pace; !is_done();) {
    if (fabric.step(now())) pace.saw_work(now());

    sources.clear();
    for (const Guest& guest : guests_)
      sources.push_back({guest.dispatcher() ? guest.dispatcher()->listener() : -1, POLLIN, 0});
    // Polled last and served first: a call that follows a close must not find the old objects.
    sources.push_back({loop.fd(), POLLIN, 0});
    const Nanoseconds time = now();
    wait_for(sources, std::min(loop.next_deadline() - time,
                               fabric.needs_polling() ? pace.pause(time) : kNever));

    const bool has_events = sources.back().revents != 0;
    sources.pop_back();
    if (has_events) {
      fabric.catch_up();
      loop.dispatch();
    }
    // Guests have come only at the end of the list, and none has been taken out.
    auto guest = guests_.begin();
    for (const pollfd& source : sources) {
      Dispatcher* dispatcher = guest++->dispatcher();
      if (dispatcher && source.revents != 0 && dispatcher->serve_next(source.revents))
        pace.saw_command(now());
    }
    loop.run_timers(now());
    for (const Guest& each : guests_) {
      if (each.dispatcher()) each.dispatcher()->resume_sleepers();
    }
    if (has_events) sweep();
  }
}

void wait_for(std::span<pollfd> sources, Nanoseconds longest) {
  const Nanoseconds pause = std::clamp(longest, Nanoseconds{0}, 3600 * kSecond);
  const timespec timeout{pause / kSecond, pause % kSecond};
  if (ppoll(sources.data(), sources.size(), &timeout, nullptr) < 0 && errno != EINTR)
    fail_with_errno("ppoll");
}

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

}  // namespace runtime
