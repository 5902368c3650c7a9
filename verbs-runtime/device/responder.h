// SPDX-License-Identifier: GPL-2.0-or-later
// The receiving side of an RC or a UC QP: the order of packets, duplicates and answers.
#pragma once

#include "verbs-runtime/device/cable.h"
#include "verbs-runtime/device/packets.h"

namespace runtime {

class Execution;

class Responder {
 public:
  explicit Responder(Qp& qp) : qp_(qp) {}

  // False if the payload cannot be read, which is the sender's fault.
  bool hear(const Train& train);
  void reset() { seen_ = {}; }
  // Why it has stopped without a NAK, if it has, worded for the requester.
  const std::optional<Reason>& last_words() const { return seen_.last_words; }

 private:
  struct PastAtomic {
    uint32_t psn;
    Original original;
  };

  // Since the last reset.
  struct Seen {
    bool anything = false;
    uint32_t messages = 0;
    uint64_t psns = 0;
    uint32_t offset = 0;        // in the message that is under way
    bool has_sent_nak = false;  // for the packet that it expects
    std::vector<PastAtomic> atomics;
    Losses losses;
    std::optional<Reason> last_words;
  };

  bool hear_unreliably(const Train& train);
  void hear_out_of_sequence(const Train& train);
  void hear_again(const Train& train);
  bool hear_next(const Train& train);
  void note_heard();
  void advance_past(const Train& train);
  Reason psns_differ(const Train& train) const;

  Answer answer_to(const Train& train) const;
  void acknowledge(const Train& train);
  void answer_atomic(const Train& train, const Original& original);
  void answer_read(const Train& train, Execution& execution);
  void refuse(const Train& train, const Outcome& outcome);
  // False if its payload cannot be read.
  bool send(const Answer& answer);

  Qp& qp_;
  Seen seen_;
};

}  // namespace runtime
