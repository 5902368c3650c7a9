// SPDX-License-Identifier: GPL-2.0-or-later
// The sending side of a QP: the requests that it has taken from its queue, until they complete.
// Packets are counted by ordinals, which are PSNs that neither wrap nor start again.
#pragma once

#include <deque>

#include "verbs-runtime/device/cable.h"
#include "verbs-runtime/device/packets.h"

namespace runtime {

class Requester {
 public:
  Requester(Qp& qp, EventLoop& loop) : qp_(qp), patience_(loop), pause_(loop) {}

  // A turn lets it move only so many bytes, so that a long message holds up no other QP.
  void begin_turn();
  bool has_turn() const { return allowance_ > 0; }
  // Whether it could begin another request.
  bool has_room() const;
  // Of the request at the head of the queue, which must have been fetched.
  void take_request();
  void end_turn();

  bool is_idle() const { return transfers_.empty(); }
  // Forgets its requests without completing them.
  void reset();

  // False if the payload cannot be read, which is the responder's fault.
  bool hear(const Answer& answer);
  // Cuts short the wait for an answer that will not come.
  void retry_now();
  // Why this packet will have no answer.
  void note_silence(uint64_t ordinal, const Reason& why);
  // Why the UC message that starts with this packet will not be delivered.
  void note_drop(uint64_t ordinal, const Reason& why);

 private:
  struct Transfer {
    // One that the QP carries out by itself, or cannot begin, has no packets.
    bool has_packets() const { return first != end; }

    WorkRequest request;
    uint32_t index = 0;  // in the queue
    uint64_t first = 0, end = 0;
    std::optional<Outcome> failure;
  };
  struct Silence {
    uint64_t ordinal;
    Reason why;
  };
  // Since the last packet was acknowledged.
  struct Retries {
    uint32_t unanswered = 0, not_ready = 0;
    bool has_gone_back = false;
    Nanoseconds excused = 0;
  };

  // requester.cpp
  void proceed();
  void retire();
  Outcome run_alone(WorkRequest& request);
  Transfer* next_to_send();
  bool must_wait_for_answers(const Transfer& transfer) const;
  void send_train(Transfer& transfer);
  Transfer& transfer_at(uint64_t ordinal);
  uint32_t psn_of(uint64_t ordinal) const;
  // The one that answers take.
  const Cable& return_cable() const;

  // requester_answers.cpp
  bool take_answer(const Answer& answer);
  bool acknowledge_before(uint64_t ordinal);
  void advance_to(uint64_t ordinal);
  bool take_response(Transfer& transfer, const Answer& answer);
  void wait_for_receive(const Answer& nak);
  void await_answer();
  void time_out();
  bool is_device_late() const;
  void retry();
  void go_back();
  Reason why_unanswered() const;

  Qp& qp_;
  std::deque<Transfer> transfers_;
  // The first packet that is not acknowledged, is to be sent, was never sent, and has no request.
  uint64_t acknowledged_ = 0, next_ = 0, unsent_ = 0, end_ = 0;
  std::optional<uint64_t> read_goes_on_at_, last_dropped_;
  Retries retries_;
  std::optional<Silence> silence_;
  Losses losses_;
  Timer patience_;  // for an answer
  Timer pause_;     // nothing is sent while it runs
  bool in_turn_ = false;
  int64_t allowance_ = 0;
};

}  // namespace runtime
