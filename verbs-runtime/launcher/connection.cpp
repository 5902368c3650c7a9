// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/launcher/connection.h"

#include <poll.h>

namespace runtime {

using control::Delivery;
using control::Kind;

Connection::Connection(EventLoop& loop, Fd socket, Server* own)
    : loop_(loop), own_(own), line_(loop, std::move(socket), [this](const Delivery& request) {
        if (serve) serve(request.message, line_);
      }) {}

void Connection::run_while_open(const std::function<bool()>& is_done) {
  const auto is_over = [&] { return is_done() || !line_.is_open(); };
  if (own_) return own_->run_until(is_over);
  while (!is_over()) {
    pollfd events{loop_.fd(), POLLIN, 0};
    wait_for({&events, 1}, loop_.next_deadline() - now());
    loop_.dispatch();
    loop_.run_timers(now());
  }
}

void Connection::run_until(const std::function<bool()>& is_done) {
  run_while_open(is_done);
  if (is_done()) return;
  if (!line_.was_garbled()) throw FabricEnded();
  throw std::runtime_error("that fabric was started by another version of uverbs-run");
}

std::string Connection::ask(const control::Message& request, const std::vector<int>& descriptors) {
  control::Message answer = request;
  line_.ask(request, descriptors, [&](Delivery given) { answer = std::move(given.message); });
  run_until([&] { return answer.is_answer(); });
  if (answer.kind == Kind::kRefused) throw std::runtime_error(answer.text);
  return answer.text;
}

void Connection::leave() {
  ask({Kind::kLeave});
  if (own_) return;
  line_.finish();
  run_while_open([] { return false; });
}

}  // namespace runtime
