// SPDX-License-Identifier: GPL-2.0-or-later
// What an RC requester does about answers, and about their absence: InfiniBand Architecture
// Specification volume 1, 9.7.6 and 9.9.2.
#include "verbs-runtime/device/atomics.h"
#include "verbs-runtime/device/fabric.h"
#include "verbs-runtime/device/requester.h"
#include "verbs-runtime/device/transports.h"
#include "verbs-runtime/device/work_request.h"

namespace runtime {

namespace {

// InfiniBand's RNR timer codes: 10 us, 20 us, 30 us, then doubling every second code. 0 is the
// longest.
Nanoseconds rnr_delay(uint8_t code) {
  const int step = code == 0 ? 32 : code;
  if (step == 1) return 10 * kMicrosecond;
  return (step % 2 == 0 ? 10 * kMicrosecond : 15 * kMicrosecond) << (step / 2);
}

// A timeout of 0 never runs out, but the request is still sent again now and then.
Nanoseconds answer_timeout(uint8_t code) {
  return code == 0 ? kSecond : Nanoseconds{4096} << code;
}

}  // namespace

bool Requester::hear(const Answer& answer) {
  if (acknowledged_ == unsent_ || (qp_.has_stopped() && !in_turn_)) return true;
  if (!in_turn_) qp_.wake();
  const uint32_t known = psn_distance(answer.psn, psn_of(acknowledged_));
  if (known == 0 || known >= answer.packets()) return take_answer(answer);
  return take_answer(answer.part(known, answer.packets() - known));
}

bool Requester::take_answer(const Answer& answer) {
  const uint64_t ordinal = acknowledged_ + psn_distance(psn_of(acknowledged_), answer.psn);
  if (ordinal >= unsent_) return true;  // for a packet that is done with, or was never sent
  const bool is_ack = answer.operation == wire::Operation::kAck && answer.syndrome == wire::kAck;
  // Every answer implies that the packets before it have arrived. If one of those is still owed a
  // response, then that was lost.
  const bool is_in_order = acknowledge_before(is_ack ? ordinal + 1 : ordinal);
  if (is_ack && is_in_order) return true;
  Transfer& transfer = transfer_at(acknowledged_);
  if (transfer.failure) return true;

  if (!is_in_order || answer.syndrome == wire::kSequenceNak) {
    if (!retries_.has_gone_back) retry();
  } else if (answer.verdict.status() == Status::kReceiverNotReady) {
    wait_for_receive(answer);
  } else if (!answer.verdict.ok()) {
    transfer.failure = naming_peer(answer.verdict, answer.sender, qp_);
  } else {
    return take_response(transfer, answer);
  }
  return true;
}

// False if it has to stop at an earlier packet.
bool Requester::acknowledge_before(uint64_t ordinal) {
  while (acknowledged_ < ordinal) {
    const Transfer& transfer = transfer_at(acknowledged_);
    if (transfer.request.has_answer() || transfer.failure) return false;
    advance_to(std::min(ordinal, transfer.end));
  }
  return true;
}

void Requester::advance_to(uint64_t ordinal) {
  acknowledged_ = ordinal;
  next_ = std::max(next_, ordinal);
  retries_ = {};
  patience_.cancel();
  losses_.forget_before(ordinal);
  if (silence_ && silence_->ordinal < ordinal) silence_.reset();
}

bool Requester::take_response(Transfer& transfer, const Answer& answer) {
  const WorkRequest& request = transfer.request;
  const bool reads = answer.operation == wire::Operation::kReadResponse;
  const uint32_t mtu = qp_.mtu(), offset = (acknowledged_ - transfer.first) * mtu;
  // One that does not fit is for a request from before a reset, and may go by.
  if (reads ? request.opcode != Opcode::kRead : !request.is_atomic()) return true;
  if (answer.mtu != mtu && request.length > std::min(mtu, answer.mtu)) {
    transfer.failure = naming_peer({Status::kLocalLength,
                                    "path_mtu is IBV_MTU_{}, and the response comes in packets "
                                    "for the peer's, IBV_MTU_{}",
                                    mtu, answer.mtu},
                                   answer.sender, qp_);
    return true;
  }
  const uint64_t length = answer.payload.length();
  if (reads && length != std::min(request.length - offset, answer.packets() * mtu)) return true;

  Spans to;
  if (Outcome reached = reach_data(qp_, request, to); !reached.ok()) {
    transfer.failure = reached;
    return true;
  }
  const Fault fault = reads                        ? answer.payload.place(slice(to, offset, length))
                      : place_original(answer, to) ? Fault::kNone
                                                   : Fault::kDestination;
  if (fault == Fault::kNone) advance_to(acknowledged_ + answer.packets());
  if (fault == Fault::kDestination) transfer.failure = own_memory_has_gone();
  return fault != Fault::kSource;
}

void Requester::wait_for_receive(const Answer& nak) {
  constexpr uint8_t kForEver = 7, kTimerBits = 0x1f;
  if (pause_.running() && next_ == acknowledged_) return;
  const uint8_t limit = qp_.attributes.rnr_retry;
  if (limit != kForEver && retries_.not_ready >= limit) {
    transfer_at(acknowledged_).failure =
        Outcome(Status::kReceiverNotReady, "{} at the peer, {}, and rnr_retry is {}",
                nak.verdict.reason().text(), nak.sender.name_for(qp_), limit);
    return;
  }
  Nanoseconds delay = rnr_delay(nak.syndrome & kTimerBits);
  // With no count to run out, nobody can tell an earlier attempt but by its speed.
  if (limit == kForEver)
    delay = std::min(delay, (50 * kMicrosecond) << std::min(retries_.not_ready, 8U));
  ++retries_.not_ready;
  retries_.unanswered = 0;
  silence_.reset();
  go_back();
  pause_.start(delay, [this] { qp_.wake(); });
}

void Requester::await_answer() {
  if (next_ == acknowledged_ || patience_.running()) return;
  patience_.start(answer_timeout(qp_.attributes.timeout), [this] { time_out(); });
}

// Whether the answer would be here by now, if the device were as quick as hardware and had a core
// to itself. That must cost no retry.
bool Requester::is_device_late() const {
  const Cable &out = qp_.port().cable, &back = return_cable();
  return !silence_ && !(out.is_empty() && back.is_empty()) &&
         out.delay() + back.delay() < answer_timeout(qp_.attributes.timeout);
}

void Requester::time_out() {
  if (qp_.has_stopped()) return;
  // Bounded, since what is on the cables may all be for other QPs.
  if (retries_.excused < kSecond && is_device_late()) {
    retries_.excused += kMillisecond;
    return patience_.start(kMillisecond, [this] { time_out(); });
  }
  qp_.attributes.timeout == 0 ? go_back() : retry();
  qp_.wake();
}

void Requester::retry() {
  if (retries_.unanswered++ < qp_.attributes.retry_cnt) return go_back();
  Transfer& oldest = transfer_at(acknowledged_);
  if (!oldest.failure) oldest.failure = Outcome(Status::kNoAnswer, why_unanswered());
}

void Requester::go_back() {
  next_ = acknowledged_;
  read_goes_on_at_.reset();
  retries_.has_gone_back = true;
  patience_.cancel();
}

void Requester::retry_now() {
  if (!silence_ || !patience_.running()) return;
  if (qp_.attributes.timeout != 0 && qp_.attributes.retry_cnt == 0) return;
  go_back();
  qp_.wake();
}

// Of the packets that have no answer, the oldest is the one that holds up the rest.
void Requester::note_silence(uint64_t ordinal, const Reason& why) {
  if (ordinal < acknowledged_ || ordinal >= unsent_) return;
  if (silence_ && silence_->ordinal < ordinal) return;
  if (!silence_ && qp_.attributes.timeout == 0)
    qp_.tell("A request on {} will wait for ever unless its peer answers, as timeout is 0", why);
  silence_ = {ordinal, why};
}

Reason Requester::why_unanswered() const {
  if (silence_) return silence_->why;
  const ib_uverbs_modify_qp& limits = qp_.attributes;
  return {
      "No answer came in time over a delayed cable (--inject delay): timeout is {}, which means "
      "{} us, and retry_cnt is {}",
      limits.timeout, answer_timeout(limits.timeout) / kMicrosecond, limits.retry_cnt};
}

}  // namespace runtime
