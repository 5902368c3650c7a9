// SPDX-License-Identifier: GPL-2.0-or-later
// Descriptors and timers of the one thread that runs the whole fabric.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>

#include "verbs-runtime/base/fd.h"

namespace runtime {

// Times and durations on the monotonic clock.
using Nanoseconds = int64_t;
constexpr Nanoseconds kMicrosecond = 1000;
constexpr Nanoseconds kMillisecond = 1000 * kMicrosecond;
constexpr Nanoseconds kSecond = 1000 * kMillisecond;
constexpr Nanoseconds kNever = INT64_MAX;

Nanoseconds now();

class Timer;

class EventLoop {
 public:
  EventLoop();

  // Watching a descriptor again replaces its events and its handler.
  void watch(int fd, uint32_t events, std::function<void(uint32_t)> handler);
  void forget(int fd);

  // Readable when dispatch() has work.
  int fd() const { return epoll_.get(); }
  void dispatch();

  Nanoseconds next_deadline() const { return timers_.empty() ? kNever : timers_.begin()->first; }
  void run_timers(Nanoseconds time);

 private:
  friend class Timer;
  using Timers = std::multimap<Nanoseconds, Timer*>;

  Fd epoll_;
  std::map<int, std::function<void(uint32_t)>> handlers_;
  Timers timers_;
};

// Fires once. Its action may restart or destroy it.
class Timer {
 public:
  explicit Timer(EventLoop& loop) : loop_(loop) {}
  Timer(const Timer&) = delete;
  ~Timer() { cancel(); }

  void start(Nanoseconds delay, std::function<void()> action);
  void cancel();
  bool running() const { return entry_.has_value(); }

 private:
  friend class EventLoop;

  EventLoop& loop_;
  std::optional<EventLoop::Timers::iterator> entry_;
  std::function<void()> action_;
};

}  // namespace runtime
