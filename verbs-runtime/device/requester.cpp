// SPDX-License-Identifier: GPL-2.0-or-later
// The sending side of every QP: order, retries and flushing.
#include "verbs-runtime/device/fabric.h"
#include "verbs-runtime/device/transports.h"
#include "verbs-runtime/device/work_request.h"

namespace runtime {

namespace {

constexpr uint32_t kBytesPerTurn = 1 << 20;

// InfiniBand's RNR timer codes: 10 us, 20 us, 30 us, then doubling every second code. 0 is the
// longest.
Nanoseconds rnr_delay(uint8_t code) {
  const int step = code == 0 ? 32 : code;
  if (step == 1) return 10 * kMicrosecond;
  return (step % 2 == 0 ? 10 * kMicrosecond : 15 * kMicrosecond) << (step / 2);
}

// Starts the wait before another attempt, if the QP allows one.
bool retry_later(Qp& qp, const Outcome& outcome) {
  const Status status = outcome.status();
  constexpr uint8_t kForEver = 7;
  const ib_uverbs_modify_qp& limits = qp.attributes;
  Nanoseconds delay = 0;
  if (status == Status::kReceiverNotReady) {
    const Qp* peer = qp.fabric.qps.find(limits.dest_qp_num);
    delay = rnr_delay(peer->attributes.min_rnr_timer);
    if (limits.rnr_retry != kForEver && qp.retry.not_ready >= limits.rnr_retry) return false;
    // With no count to run out, nobody can tell an earlier attempt but by its speed.
    if (limits.rnr_retry == kForEver)
      delay = std::min(delay, (50 * kMicrosecond) << std::min(qp.retry.not_ready, 8U));
    ++qp.retry.not_ready;
  } else if (status == Status::kNoAnswer) {
    delay = limits.timeout == 0 ? kSecond : Nanoseconds{4096} << limits.timeout;
    if (limits.timeout != 0) ++qp.retry.unanswered;
    if (limits.timeout == 0 && !qp.retry.silence)
      qp.tell("A request on {} will wait for ever unless its peer answers, as timeout is 0",
              outcome.reason());
    qp.retry.silence = outcome.reason();
  } else {
    return false;
  }
  qp.retry.timer.start(delay, [&qp] { qp.wake(); });
  return true;
}

Outcome invalidate(Qp& qp, uint32_t key) {
  Keys& keys = qp.fabric.keys;
  const KeyUse use{qp.user(), key};
  if (const Denial denial = keys.check_invalidation(use); denial != Denial::kNone)
    return {Status::kBindError, keys.explain(denial, use, "invalidate_rkey", Side::kOwn)};
  keys.invalidate(key);
  return {};
}

Outcome execute(Qp& qp, const WorkRequest& request) {
  switch (request.opcode) {
    case Opcode::kNop:
      return {};
    case Opcode::kBind:
      return qp.fabric.keys.bind(qp.user(), request.bind);
    case Opcode::kLocalInvalidate:
      return invalidate(qp, request.immediate);
    default:
      break;
  }
  if (qp.type() == IB_UVERBS_QPT_UD) return send_datagram(qp, request);
  if (qp.type() == IB_UVERBS_QPT_RAW_PACKET) return send_frame(qp, request);
  return send_connected(qp, request);
}

// Empty if the request stays at the head of the queue.
std::optional<Outcome> attempt(Qp& qp, WorkRequest& request) {
  if (qp.state() != QpState::kRts) return Outcome(Status::kFlushed, "The QP has stopped");
  const ib_uverbs_modify_qp& limits = qp.attributes;
  const Outcome prepared = prepare_request(qp, request);
  if (qp.retry.silence && qp.retry.unanswered > limits.retry_cnt)
    return Outcome(Status::kNoAnswer, *qp.retry.silence);
  if (!prepared.ok()) return prepared;

  const Outcome outcome = execute(qp, request);
  if (qp.state() == QpState::kRts && retry_later(qp, outcome)) return std::nullopt;
  if (outcome.status() != Status::kReceiverNotReady) return outcome;
  return Outcome(outcome.status(), "{} at the peer, {}, and rnr_retry is {}",
                 outcome.reason().text(), qp.fabric.qps.find(limits.dest_qp_num)->name_for(qp),
                 limits.rnr_retry);
}

}  // namespace

void run_requests(Qp& qp) {
  if (!qp.takes_requests() || qp.retry.timer.running()) return;
  SendRing::Batch batch = qp.send_ring->fetch();
  if (batch.fault)
    qp.fail(FatalEvent::kQpFatal,
            Reason("The send queue cannot be read at {x}", qp.send_ring->telltale_address()));

  for (uint64_t moved = 0; batch.requests != 0 && moved < kBytesPerTurn; --batch.requests) {
    WorkRequest request;
    const std::optional<Outcome> outcome = attempt(qp, request);
    if (!outcome) return;
    qp.finish_request(request, *outcome);
    moved += request.length;
  }
  if (batch.more || batch.requests != 0) qp.wake();
  if (qp.state() == QpState::kError) qp.flush_receives();
}

}  // namespace runtime
