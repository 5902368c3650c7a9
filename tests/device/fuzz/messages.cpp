// Fuzzes what a launcher and its server send each other: one end of a line gets damaged messages.
#include <poll.h>

#include "tests/device/fuzz/machine.h"
#include "verbs-runtime/control/line.h"
#include "verbs-runtime/control/sockets.h"

namespace fuzz {
namespace {

using control::Delivery;
using control::Kind;
using control::Message;

std::string any_packet(Input& input) {
  constexpr size_t kLengths[] = {0, 1, 100, Message::kLongest};
  constexpr auto kKinds = static_cast<uint32_t>(Kind::kRefused) + 1;
  std::string bytes = control::encode({.kind = static_cast<Kind>(input.below(kKinds)),
                                       .text = std::string(input.one_of(kLengths), 'x')});
  // Most stay whole, since the first that does not ends the line.
  for (int count = static_cast<int>(input.below(16)) - 11; count > 0; --count) {
    const size_t place = input.byte() % bytes.size();
    bytes[place] = static_cast<char>(input.byte());
  }
  if (input.byte() == 1) bytes.resize(input.byte() * size_t{40});
  return bytes;
}

void check_decoding(const std::string& bytes) {
  const std::optional<Message> message = control::decode(bytes);
  if (!message) return;
  ensure(control::encode(*message) == bytes, "a message has one form");
  ensure(message->kind <= Kind::kRefused && message->terms.trapped.is_valid(),
         "a message's members are in range");
}

class Session {
 public:
  explicit Session(EventLoop& loop) : loop_(loop) { open(); }

  void step(Input& input) {
    const uint32_t action = input.below(16);
    if (action == 0) {
      far_end_ = Fd();
      dispatch_when_ready();
      ensure(!line_->is_open(), "a line ends with its other end");
    } else if (action < 6) {
      line_->ask({Kind::kVisit}, {}, [this](const Delivery& answer) { take(answer, true); });
      ++unanswered_;
    } else {
      deliver(any_packet(input), input.below(3));
    }
    if (!line_->is_open()) open();
  }

 private:
  void open() {
    auto [near, far] = control::socket_pair();
    far_end_ = std::move(far);
    unanswered_ = 0;
    line_.emplace(loop_, std::move(near), [this](const Delivery& request) {
      take(request, false);
      line_->send({Kind::kDone});
    });
  }

  // A socket is closed only when the kernel's last reference to it goes, which can be later.
  void dispatch_when_ready() {
    constexpr int kPatienceMs = 10000;
    pollfd events{loop_.fd(), POLLIN};
    TEMP_FAILURE_RETRY(poll(&events, 1, kPatienceMs));
    loop_.dispatch();
  }

  void take(const Delivery& delivery, bool as_answer) {
    ensure(delivery.message.is_answer() == as_answer, "requests and answers are told apart");
    if (as_answer) --unanswered_;
    taken_ = control::encode(delivery.message);
    taken_descriptors_ = delivery.descriptors.size();
  }

  void deliver(const std::string& bytes, size_t count) {
    check_decoding(bytes);
    const std::optional<Message> message = control::decode(bytes);
    const bool is_due = message && (!message->is_answer() || unanswered_ != 0);
    const Fd descriptors[] = {spare_.duplicate(), spare_.duplicate()};
    taken_.reset();
    ensure(control::send_packet(far_end_, bytes, {descriptors, count}), "a packet can be sent");
    dispatch_when_ready();
    ensure(line_->is_open() == is_due, "a line ends at the first packet that it cannot take");
    ensure(is_due ? taken_ == bytes && taken_descriptors_ == count : !taken_,
           "a message arrives whole or not at all");
  }

  EventLoop& loop_;
  const Fd spare_{::open("/dev/null", O_RDONLY | O_CLOEXEC)};
  Fd far_end_;
  std::optional<control::Line> line_;
  size_t unanswered_ = 0;
  std::optional<std::string> taken_;
  size_t taken_descriptors_ = 0;
};

}  // namespace
}  // namespace fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static runtime::EventLoop loop;
  fuzz::check_decoding(std::string(data, data + size));
  fuzz::Input input(data, size);
  fuzz::Session session(loop);
  while (!input.empty()) session.step(input);
  return 0;
}
