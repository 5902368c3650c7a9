// SPDX-License-Identifier: GPL-2.0-or-later
// One end of a socket that carries messages, and descriptors with them. It never blocks.
#pragma once

#include <deque>
#include <vector>

#include "verbs-runtime/base/event_loop.h"
#include "verbs-runtime/control/message.h"

namespace runtime::control {

struct Delivery {
  Message message;
  std::vector<Fd> descriptors{};
};

class Line {
 public:
  using Answered = std::function<void(Delivery)>;

  // `serve` gets all but answers. It may not destroy the line.
  Line(EventLoop& loop, Fd socket, std::function<void(Delivery)> serve);
  Line(const Line&) = delete;
  ~Line() { close(); }

  // The descriptors stay the caller's.
  void send(const Message& message, const std::vector<int>& descriptors = {});
  // If the line closes first, `answered` is dropped.
  void ask(const Message& message, const std::vector<int>& descriptors, Answered answered);

  // Says that nothing more will be sent, on which the other end closes.
  void finish();

  bool is_open() const { return static_cast<bool>(socket_); }
  // Whether it was closed because the other end speaks another version.
  bool was_garbled() const { return garbled_; }
  // While it is open, the other end sees no end of file.
  Fd duplicate() const { return socket_.duplicate(); }

 private:
  void watch();
  void receive();
  void flush();
  void close();

  EventLoop& loop_;
  Fd socket_;
  std::function<void(Delivery)> serve_;
  std::deque<Delivery> unsent_;
  std::deque<Answered> unanswered_;
  bool garbled_ = false;
};

}  // namespace runtime::control
