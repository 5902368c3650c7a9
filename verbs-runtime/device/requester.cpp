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
bool retry_later(Qp& qp, Status status) {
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
  } else {
    return false;
  }
  qp.retry.timer.start(delay, [&qp] { qp.wake(); });
  return true;
}

Status execute(Qp& qp, const WorkRequest& request) {
  Keys& keys = qp.fabric.keys;
  switch (request.opcode) {
    case Opcode::kNop:
      return Status::kOk;
    case Opcode::kBind:
      return keys.bind(qp.user(), request.bind) ? Status::kOk : Status::kBindError;
    case Opcode::kLocalInvalidate:
      return keys.invalidate(qp.user(), request.immediate) ? Status::kOk : Status::kBindError;
    default:
      break;
  }
  if (qp.type() == IB_UVERBS_QPT_UD) return send_datagram(qp, request);
  if (qp.type() == IB_UVERBS_QPT_RAW_PACKET) return send_frame(qp, request);
  return send_connected(qp, request);
}

// False if the request stays at the head of the queue.
bool run_request(Qp& qp, WorkRequest& request) {
  Status status = Status::kFlushed;
  if (qp.state() == QpState::kRts) {
    status = prepare_request(qp, request);
    if (qp.retry.unanswered > qp.attributes.retry_cnt) {
      status = Status::kNoAnswer;
    } else if (status == Status::kOk) {
      status = execute(qp, request);
      if (qp.state() == QpState::kRts && retry_later(qp, status)) return false;
    }
  }
  qp.finish_request(request, status);
  return true;
}

}  // namespace

void run_requests(Qp& qp) {
  if (!qp.takes_requests() || qp.retry.timer.running()) return;
  SendRing::Batch batch = qp.send_ring->fetch();
  if (batch.fault) qp.fail(kQpFatal);

  for (uint64_t moved = 0; batch.requests != 0 && moved < kBytesPerTurn; --batch.requests) {
    WorkRequest request;
    if (!run_request(qp, request)) return;
    moved += request.length;
  }
  if (batch.more || batch.requests != 0) qp.wake();
  if (qp.state() == QpState::kError) qp.flush_receives();
}

}  // namespace runtime
