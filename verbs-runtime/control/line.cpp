// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/control/line.h"

#include <sys/epoll.h>
#include <sys/socket.h>

#include <cerrno>

#include "verbs-runtime/control/sockets.h"

namespace runtime::control {

Line::Line(EventLoop& loop, Fd socket, std::function<void(Delivery)> serve)
    : loop_(loop), socket_(std::move(socket)), serve_(std::move(serve)) {
  fcntl(socket_.get(), F_SETFL, O_NONBLOCK);
  watch();
}

void Line::watch() {
  loop_.watch(socket_.get(), unsent_.empty() ? EPOLLIN : EPOLLIN | EPOLLOUT,
              [this](uint32_t ready) { ready == EPOLLOUT ? flush() : receive(); });
}

void Line::close() {
  loop_.forget(socket_.get());
  socket_ = Fd();
  unsent_.clear();
  unanswered_.clear();
}

void Line::receive() {
  Packet packet;
  // One more, so that a packet that is too long is not cut to one that fits.
  if (!receive_packet(socket_, Message::kLongest + 1, packet)) {
    if (errno != EAGAIN) close();
    return;
  }
  const std::optional<Message> message = decode(packet.bytes);
  const bool is_answer = message && message->is_answer();
  if (!message || (is_answer && unanswered_.empty())) {
    // The other end cannot read this either, and so learns the cause.
    send({Kind::kRefused});
    garbled_ = true;
    return close();
  }
  Answered handler = is_answer ? std::move(unanswered_.front()) : serve_;
  if (is_answer) unanswered_.pop_front();
  handler({*message, std::move(packet.descriptors)});
}

void Line::send(const Message& message, const std::vector<int>& descriptors) {
  constexpr size_t kMostUnsent = 1 << 16;
  if (unsent_.size() == kMostUnsent) close();
  if (!is_open()) return;
  Delivery& delivery = unsent_.emplace_back(Delivery{message});
  for (const int fd : descriptors) delivery.descriptors.emplace_back(fcntl(fd, F_DUPFD_CLOEXEC, 0));
  flush();
}

void Line::ask(const Message& message, const std::vector<int>& descriptors, Answered answered) {
  send(message, descriptors);
  if (is_open()) unanswered_.push_back(std::move(answered));
}

void Line::finish() {
  shutdown(socket_.get(), SHUT_WR);
}

void Line::flush() {
  for (; !unsent_.empty(); unsent_.pop_front()) {
    const Delivery& next = unsent_.front();
    if (send_packet(socket_, encode(next.message), next.descriptors)) continue;
    if (errno != EAGAIN) return close();
    break;
  }
  watch();
}

}  // namespace runtime::control
