// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/qp.h"

#include <rdma/mlx4-abi.h>

#include <bit>

#include "verbs-runtime/device/fabric.h"

namespace runtime {

using mlx4::Cqe;
using mlx4::Status;

namespace {

ReceiveQueue own_receive_queue(const Qp::Setup& setup, const QueueMemory& place) {
  const uint32_t entries = setup.capacity.max_recv_wr, segments = setup.capacity.max_recv_sge;
  require(entries <= kMaxQpWr && segments <= kMaxSge);
  require(setup.srq ? entries == 0 : entries != 0 && segments != 0);
  if (setup.srq) return {place, 0, 0, false};
  require_pinnable(*place.memory, place.record, sizeof(uint32_t), false);
  return {place, std::bit_ceil(entries), std::bit_ceil(segments), false};
}

}  // namespace

Qp::Qp(Fabric& owner, std::shared_ptr<Doorbells> doorbells, const Setup& asked,
       const std::shared_ptr<Memory>& memory, const mlx4_ib_create_qp& layout)
    : fabric(owner),
      number(owner.qps, this),
      setup(asked),
      async_events(asked.async_file, asked.cookie),
      send_queue(memory, layout.log_sq_bb_count, layout.log_sq_stride),
      retry{Timer(owner.loop)},
      doorbells_(std::move(doorbells)),
      receive_queue_(own_receive_queue(asked, {memory, 0, layout.db_addr})) {
  require(layout.inl_recv_sz == 0, EOPNOTSUPP);
  const uint64_t receive_bytes = uint64_t{receive_queue_.size()} * receive_queue_.stride();
  require_pinnable(*memory, layout.buf_addr, receive_bytes + send_queue.bytes(), false);
  // The queue with the larger entries comes first.
  const bool receives_first = receive_queue_.stride() > send_queue.stride();
  receive_queue_.move_to(layout.buf_addr + (receives_first ? 0 : send_queue.bytes()));
  send_queue.move_to(layout.buf_addr + (receives_first ? receive_bytes : 0));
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
  granted.max_recv_wr = receive_queue_.size();
  granted.max_recv_sge = receive_queue_.segments();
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
    send_queue.reset();
    receive_queue_.reset();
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

void Qp::complete(Cq& cq, Cqe entry, bool solicited) {
  entry.qpn = htobe32(number);
  if (entry.status != Status::kOk)
    entry.owner_opcode = (entry.owner_opcode & Cqe::kFromSendQueue) | Cqe::kError;
  if (!cq.add(entry, solicited)) fail(kQpFatal);
}

void Qp::finish_request(const WorkRequest& request, Status status) {
  if (request.signalled || status != Status::kOk) {
    complete(*setup.send_cq,
             {.length = htobe32(request.length),
              .wqe_index = htobe16(send_queue.index()),
              .status = status,
              .owner_opcode =
                  static_cast<uint8_t>(Cqe::kFromSendQueue | static_cast<uint8_t>(request.opcode))},
             false);
  }
  send_queue.pop();
  retry.unanswered = retry.not_ready = 0;
  if (status != Status::kOk && state_ == QpState::kRts)
    enter(type() == IB_UVERBS_QPT_RC ? QpState::kError : QpState::kSqe);
}

void Qp::finish_receive(uint16_t index, Status status) {
  complete(*setup.receive_cq, {.wqe_index = htobe16(index), .status = status}, false);
  enter(QpState::kError);
}

bool Qp::flush_receives() {
  ReceiveEntry entry;
  uint32_t flushed = 0;
  for (;
       flushed < receive_queue_.size() && receive_queue_.take(entry) == ReceiveQueue::Taken::kEntry;
       ++flushed) {
    finish_receive(entry.index, Status::kFlushed);
  }
  return flushed != 0;
}

// Like hardware, looks at no more of the list than the message reaches.
Status Qp::scatter_list(const ReceiveEntry& entry, uint64_t length, Spans& list) const {
  const KeyUser owner{setup.srq ? setup.srq->pd.get() : setup.pd.get(), number};
  for (const mlx4::DataSegment& segment : std::span(entry.segments, entry.count)) {
    const uint64_t part = std::min<uint64_t>(length, be32toh(segment.length));
    if (part == 0) continue;
    const auto span =
        fabric.keys.reach(owner, be32toh(segment.key), be64toh(segment.address), part, kLocalWrite);
    if (!span) return Status::kLocalProtection;
    list.push_back(*span);
    length -= part;
  }
  return length == 0 ? Status::kOk : Status::kLocalLength;
}

Status Qp::receive(const Spans& data, const Arrival& arrival) {
  ReceiveEntry entry;
  const ReceiveQueue::Taken taken = setup.srq ? setup.srq->take(entry) : receive_queue_.take(entry);
  if (taken == ReceiveQueue::Taken::kEmpty) return Status::kReceiverNotReady;
  if (taken == ReceiveQueue::Taken::kFault) {
    fail(kQpFatal);
    return Status::kNoAnswer;
  }

  const uint64_t length = arrival.skipped + length_of(data);
  Spans list = arrival.target ? *arrival.target : Spans();
  Status status = arrival.target ? Status::kOk : scatter_list(entry, length, list);
  drop_front(list, arrival.skipped);
  const Fault fault = status == Status::kOk ? copy(data, list) : Fault::kNone;
  if (fault == Fault::kDestination) status = Status::kLocalProtection;
  if (status != Status::kOk) {
    finish_receive(entry.index, status);
    return status == Status::kLocalLength ? Status::kRemoteInvalidRequest
                                          : Status::kRemoteOperation;
  }
  if (fault == Fault::kSource) {
    // The sender's fault must not cost the receiver its entry.
    if (setup.srq) {
      setup.srq->put_back(entry);
    } else {
      receive_queue_.put_back(entry);
    }
    return Status::kLocalProtection;
  }

  const bool roce = fabric.port.is_roce();
  complete(
      *setup.receive_cq,
      {.immediate = htobe32(arrival.immediate),
       .grh_source_qpn = htobe32((arrival.has_grh ? Cqe::kHasGrh : 0) | arrival.source_qpn),
       .sl_lid = htobe32(uint32_t{arrival.service_level} << (roce ? 29 : 28) | (roce ? 0 : kLid)),
       .length = htobe32(length),
       .wqe_index = htobe16(entry.index),
       .owner_opcode = arrival.opcode},
      arrival.solicited);
  return Status::kOk;
}

}  // namespace runtime
