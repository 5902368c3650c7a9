// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/base/event_loop.h"

#include <sys/epoll.h>

#include <ctime>

#include "verbs-runtime/base/error.h"

namespace runtime {

Nanoseconds now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * kSecond + time.tv_nsec;
}

EventLoop::EventLoop() : epoll_(epoll_create1(EPOLL_CLOEXEC)) {
  if (!epoll_) fail_with_errno("epoll_create1");
}

void EventLoop::watch(int fd, uint32_t events, std::function<void(uint32_t)> handler) {
  epoll_event event{.events = events, .data = {.fd = fd}};
  const int operation = handlers_.contains(fd) ? EPOLL_CTL_MOD : EPOLL_CTL_ADD;
  require_resource(epoll_ctl(epoll_.get(), operation, fd, &event) == 0, ENOMEM, "an epoll watch");
  handlers_[fd] = std::move(handler);
}

void EventLoop::forget(int fd) {
  if (handlers_.erase(fd) != 0) epoll_ctl(epoll_.get(), EPOLL_CTL_DEL, fd, nullptr);
}

void EventLoop::dispatch() {
  // One event at a time, and on a copy: a handler may forget any descriptor, its own too.
  epoll_event event{};
  while (epoll_wait(epoll_.get(), &event, 1, 0) == 1) {
    const int fd = event.data.fd;
    const std::function<void(uint32_t)> handler{handlers_.at(fd)};
    handler(event.events);
  }
}

void EventLoop::run_timers(Nanoseconds time) {
  while (next_deadline() <= time) {
    Timer& timer = *timers_.begin()->second;
    timer.cancel();
    std::exchange(timer.action_, nullptr)();
  }
}

void Timer::start(Nanoseconds delay, std::function<void()> action) {
  cancel();
  action_ = std::move(action);
  entry_ = loop_.timers_.emplace(now() + delay, this);
}

void Timer::cancel() {
  if (entry_) loop_.timers_.erase(*entry_);
  entry_.reset();
}

}  // namespace runtime
