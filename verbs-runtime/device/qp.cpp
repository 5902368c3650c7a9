// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/qp.h"

#include "verbs-runtime/device/fabric.h"

namespace runtime {

Qp::Qp(Fabric& owner, std::shared_ptr<Doorbells> doorbells, const Setup& asked,
       std::unique_ptr<SendRing> sends, std::unique_ptr<ReceiveRing> receives)
    : fabric(owner),
      number(owner.qps, this),
      setup(asked),
      async_events(asked.async_file, asked.cookie),
      send_ring(std::move(sends)),
      retry{Timer(owner.loop)},
      doorbells_(std::move(doorbells)),
      receive_ring_(std::move(receives)) {
  doorbells_->qps.insert(this);
}

Qp::~Qp() {
  doorbells_->qps.erase(this);
  fabric.steering.leave_all(*this);
  fabric.flushing.erase(this);
}

bool Qp::busy() const {
  return fabric.steering.is_member(*this);
}

ib_uverbs_qp_cap Qp::capacity() const {
  ib_uverbs_qp_cap granted = setup.capacity;
  granted.max_recv_wr = receive_ring_->capacity();
  granted.max_recv_sge = receive_ring_->list_length();
  return granted;
}

uint32_t Qp::mtu() const {
  return attributes.path_mtu == 0 ? kPortMtu : 128U << attributes.path_mtu;
}

void Qp::enter(QpState state) {
  if (state == state_) return;
  state_ = state;
  retry.timer.cancel();
  retry.unanswered = retry.not_ready = 0;
  if (state == QpState::kReset) {
    send_ring->reset();
    receive_ring_->reset();
    attributes = {};
    messages_received = 0;
    heard_from_peer = false;
    fabric.flushing.erase(this);
  }
  if (state == QpState::kError) {
    if (setup.srq) {
      fabric.publish();  // The event promises that no completion is still to come.
      async_events.raise(kLastWqeReached);
    } else {
      fabric.flushing.insert(this);
    }
  }
  if (takes_requests()) wake();
}

void Qp::fail(AsyncEvent event) {
  if (state_ == QpState::kError) return;
  async_events.raise(event);
  enter(QpState::kError);
}

void Qp::wake() {
  if (!std::exchange(awake, true)) fabric.give_turn(number);
}

void Qp::complete(Cq& cq, Completion entry, bool solicited) {
  entry.qpn = number;
  if (!cq.add(entry, solicited)) fail(kQpFatal);
}

void Qp::finish_request(const WorkRequest& request, Status status) {
  if (request.signalled || status != Status::kOk) {
    complete(*setup.send_cq,
             {.of_send_queue = true,
              .status = status,
              .opcode = request.opcode,
              .index = send_ring->index(),
              .length = request.length},
             false);
  }
  send_ring->pop();
  retry.unanswered = retry.not_ready = 0;
  if (status != Status::kOk && state_ == QpState::kRts)
    enter(type() == IB_UVERBS_QPT_RC ? QpState::kError : QpState::kSqe);
}

void Qp::finish_receive(uint32_t index, Status status) {
  complete(*setup.receive_cq, {.status = status, .index = index}, false);
  enter(QpState::kError);
}

bool Qp::flush_receives() {
  ReceiveRequest request;
  uint32_t flushed = 0;
  for (; flushed < receive_ring_->capacity() &&
         receive_ring_->take(request) == ReceiveRing::Taken::kEntry;
       ++flushed) {
    finish_receive(request.index, Status::kFlushed);
  }
  return flushed != 0;
}

// Like hardware, looks at no more of the list than the message reaches.
Status Qp::scatter_list(const ReceiveRequest& request, uint64_t length, Spans& list) const {
  const KeyUser owner{setup.srq ? setup.srq->pd.get() : setup.pd.get(), number};
  for (const ScatterEntry& entry : std::span(request.entries, request.count)) {
    const uint64_t part = std::min<uint64_t>(length, entry.length);
    if (part == 0) continue;
    const auto span = fabric.keys.reach(owner, entry.key, entry.address, part, kLocalWrite);
    if (!span) return Status::kLocalProtection;
    list.push_back(*span);
    length -= part;
  }
  return length == 0 ? Status::kOk : Status::kLocalLength;
}

Status Qp::receive(const Spans& data, const Arrival& arrival) {
  ReceiveRequest request;
  const ReceiveRing::Taken taken =
      setup.srq ? setup.srq->take(request) : receive_ring_->take(request);
  if (taken == ReceiveRing::Taken::kEmpty) return Status::kReceiverNotReady;
  if (taken == ReceiveRing::Taken::kFault) {
    fail(kQpFatal);
    return Status::kNoAnswer;
  }

  const uint64_t length = arrival.skipped + length_of(data);
  Spans list = arrival.target ? *arrival.target : Spans();
  Status status = arrival.target ? Status::kOk : scatter_list(request, length, list);
  if (arrival.skipped != 0) list = slice(list, arrival.skipped, length);
  const Fault fault = status == Status::kOk ? copy(data, list) : Fault::kNone;
  if (fault == Fault::kDestination) status = Status::kLocalProtection;
  if (status != Status::kOk) {
    finish_receive(request.index, status);
    return status == Status::kLocalLength ? Status::kRemoteInvalidRequest
                                          : Status::kRemoteOperation;
  }
  if (fault == Fault::kSource) {
    // The sender's fault must not cost the receiver its entry.
    if (setup.srq) {
      setup.srq->put_back(request);
    } else {
      receive_ring_->put_back(request);
    }
    return Status::kLocalProtection;
  }

  complete(*setup.receive_cq,
           {.opcode = arrival.opcode,
            .index = request.index,
            .length = static_cast<uint32_t>(length),
            .immediate = arrival.immediate,
            .source_qpn = arrival.source_qpn,
            .source_lid = fabric.port.is_roce() ? uint16_t{0} : kLid,
            .service_level = arrival.service_level,
            .has_grh = arrival.has_grh},
           arrival.solicited);
  return Status::kOk;
}

}  // namespace runtime
