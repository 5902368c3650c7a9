// SPDX-License-Identifier: GPL-2.0-or-later
// InfiniBand Architecture Specification volume 1, 9.7.4 and 9.7.5 for RC, and 9.8.2 for UC.
#include "verbs-runtime/device/responder.h"

#include "verbs-runtime/device/connected.h"
#include "verbs-runtime/device/execution.h"
#include "verbs-runtime/device/fabric.h"
#include "verbs-runtime/device/transports.h"

namespace runtime {

namespace {

bool is_senders_fault(const Outcome& outcome) {
  return outcome.status() == Status::kLocalProtection;
}

uint8_t nak_for(Status status, uint8_t rnr_timer) {
  if (status == Status::kReceiverNotReady) return wire::kRnrNak | rnr_timer;
  if (status == Status::kRemoteInvalidRequest) return wire::kInvalidRequestNak;
  return status == Status::kRemoteAccess ? wire::kRemoteAccessNak : wire::kRemoteOperationNak;
}

}  // namespace

bool Responder::hear(const Train& train) {
  if (qp_.type() == IB_UVERBS_QPT_UC) return hear_unreliably(train);
  const uint32_t behind = psn_distance(train.psn, qp_.attributes.rq_psn);
  if (behind == 0) return hear_next(train);
  if (behind > std::min<uint64_t>(seen_.psns, kHalfOfPsns)) {
    hear_out_of_sequence(train);
    return true;
  }
  if (behind >= train.psns()) {
    hear_again(train);
    return true;
  }
  if (train.request.opcode == Opcode::kRead) hear_again(train.part(0, behind));
  return !qp_.can_receive() || hear_next(train.part(behind, train.psns() - behind));
}

void Responder::note_heard() {
  if (!std::exchange(seen_.anything, true) && qp_.state() == QpState::kRtr)
    qp_.async_events.raise(kCommunicationEstablished);
}

void Responder::advance_past(const Train& train) {
  qp_.attributes.rq_psn = (train.psn + train.psns()) & kLow24;
  seen_.psns += train.psns();
  seen_.offset = train.closes() ? 0 : train.offset + train.length;
  seen_.has_sent_nak = false;
  if (train.closes()) ++seen_.messages;
}

// A first packet starts afresh whatever its PSN, and after a gap all is dropped until the next. A
// receive that the broken message had taken serves the next one.
bool Responder::hear_unreliably(const Train& train) {
  note_heard();
  const bool follows = train.psn == qp_.attributes.rq_psn && train.offset == seen_.offset;
  seen_.offset = 0;
  if (train.offset != 0 && !follows) {
    note_silence(qp_.fabric, train, Reason("The peer has missed a packet of it"));
    return true;
  }
  const Outcome outcome = Execution(qp_, train).run();
  if (is_senders_fault(outcome)) return false;
  if (outcome.ok()) {
    advance_past(train);
  } else if (qp_.fabric.explainer) {
    note_silence(qp_.fabric, train, naming_peer(outcome, qp_, train.sender).reason());
  }
  return true;
}

Reason Responder::psns_differ(const Train& train) const {
  return {"sq_psn stands at {x}, and the rq_psn of the peer, {}, at {x}", train.psn,
          qp_.name_for(train.sender), qp_.attributes.rq_psn};
}

void Responder::hear_out_of_sequence(const Train& train) {
  if (train.is_oldest) note_silence(qp_.fabric, train, psns_differ(train));
  const bool is_ahead = psn_distance(qp_.attributes.rq_psn, train.psn) < kHalfOfPsns;
  if (!is_ahead || train.continues_read || std::exchange(seen_.has_sent_nak, true)) return;
  Answer nak = answer_to(train);
  nak.syndrome = wire::kSequenceNak;
  nak.psn = qp_.attributes.rq_psn;
  nak.ordinal -= std::min<uint64_t>(nak.ordinal, psn_distance(nak.psn, train.psn));
  send(nak);
}

// A READ runs again, an atomic gets the answer that it had, and the rest is only acknowledged.
void Responder::hear_again(const Train& train) {
  if (train.request.opcode == Opcode::kRead) {
    Execution execution(qp_, train);
    const Outcome outcome = execution.run();
    return outcome.ok() ? answer_read(train, execution) : refuse(train, outcome);
  }
  if (!train.is_resent) {
    note_silence(qp_.fabric, train, psns_differ(train));
    const Qp* requester = qp_.fabric.qps.find(train.sender.qpn);
    if (requester && psn_distance(train.psn, qp_.attributes.rq_psn) == train.psns())
      requester->tell("A request on {} was taken for a duplicate", psns_differ(train));
  }
  if (!train.request.is_atomic()) return acknowledge(train);
  const auto past = std::ranges::find(seen_.atomics, train.psn, &PastAtomic::psn);
  if (past != seen_.atomics.end()) return answer_atomic(train, past->original);
  if (!train.is_resent) return;
  note_silence(qp_.fabric, train,
               Reason("The atomic's answer was lost, and the peer, {}, keeps only the last {} "
                      "(max_dest_rd_atomic), which max_rd_atomic must not exceed",
                      qp_.name_for(train.sender), qp_.attributes.max_dest_rd_atomic));
}

bool Responder::hear_next(const Train& train) {
  note_heard();
  Execution execution(qp_, train);
  const Outcome outcome = train.offset == seen_.offset ? execution.run() : execution.out_of_place();
  if (is_senders_fault(outcome)) return false;
  if (!outcome.ok()) {
    seen_.has_sent_nak = true;
    refuse(train, outcome);
    return true;
  }
  advance_past(train);
  if (train.request.is_atomic()) {
    seen_.atomics.insert(seen_.atomics.begin(), {train.psn, execution.original()});
    if (seen_.atomics.size() > qp_.attributes.max_dest_rd_atomic) seen_.atomics.pop_back();
    answer_atomic(train, execution.original());
  } else if (train.request.opcode == Opcode::kRead) {
    answer_read(train, execution);
  } else {
    acknowledge(train);
  }
  return true;
}

Answer Responder::answer_to(const Train& train) const {
  return {.sender = qp_,
          .mtu = qp_.mtu(),
          .psn = train.psn,
          .msn = seen_.messages & kLow24,
          .ordinal = train.ordinal};
}

void Responder::acknowledge(const Train& train) {
  Answer ack = answer_to(train);
  ack.psn = (qp_.attributes.rq_psn - 1) & kLow24;
  ack.ordinal += train.psns() - 1;
  send(ack);
}

void Responder::answer_atomic(const Train& train, const Original& original) {
  Answer answer = answer_to(train);
  answer.operation = wire::Operation::kAtomicAck;
  answer.original = original;
  send(answer);
}

void Responder::answer_read(const Train& train, Execution& execution) {
  Answer response = answer_to(train);
  response.operation = wire::Operation::kReadResponse;
  response.opens = !train.continues_read;
  response.closes = train.closes();
  response.payload = execution.source();
  if (!send(response)) refuse(train, execution.memory_has_gone());
}

void Responder::refuse(const Train& train, const Outcome& outcome) {
  if (outcome.status() == Status::kNoAnswer) {
    seen_.last_words = naming_peer(outcome, qp_, train.sender).reason();
    return note_silence(qp_.fabric, train, *seen_.last_words);
  }
  Answer nak = answer_to(train);
  nak.syndrome = nak_for(outcome.status(), qp_.attributes.min_rnr_timer);
  nak.verdict = outcome;
  send(nak);
}

bool Responder::send(const Answer& answer) {
  const Cable& cable = qp_.port().cable;
  if (!cable.is_lossy()) return transmit(qp_, answer, Fate::kArrives);
  seen_.losses.forget_before(answer.ordinal - std::min<uint64_t>(answer.ordinal, kWindow));
  for (uint32_t done = 0; done < answer.packets();) {
    const PacketName first{
        .qpn = qp_.attributes.dest_qp_num, .ordinal = answer.ordinal + done, .is_answer = true};
    const auto [count, fate] = seen_.losses.next_run(cable, first, answer.packets() - done);
    if (!transmit(qp_, answer.part(done, count), fate)) return false;
    done += count;
  }
  return true;
}

}  // namespace runtime
