// SPDX-License-Identifier: GPL-2.0-or-later
// RC and UC: finds the peer, and acts as its responder.
#include "verbs-runtime/device/atomics.h"
#include "verbs-runtime/device/fabric.h"
#include "verbs-runtime/device/transports.h"

namespace runtime {

namespace {

uint32_t packets_in(uint32_t length, uint32_t mtu) {
  return std::max(1U, (length + mtu - 1) / mtu);
}

// Null where a packet would be dropped, or its acknowledgement would go astray.
Qp* responder_of(const Qp& qp) {
  const ib_uverbs_qp_dest& path = qp.attributes.dest;
  if (!qp.fabric.is_addressed(path.dlid, path.is_global, Gid::from(path.dgid))) return nullptr;
  Qp* peer = qp.fabric.qps.find(qp.attributes.dest_qp_num);
  if (!peer || peer->type() != qp.type() || !peer->can_receive() ||
      !peer->send_ring->memory().alive())
    return nullptr;
  if (qp.type() == IB_UVERBS_QPT_UC) return peer;
  return peer->attributes.dest_qp_num == qp.number &&
                 peer->attributes.rq_psn == qp.attributes.sq_psn
             ? peer
             : nullptr;
}

class Responder {
 public:
  Responder(Qp& qp, const WorkRequest& request) : qp_(qp), request_(request) {}

  Status run(uint32_t packet_size) {
    if (!std::exchange(qp_.heard_from_peer, true) && qp_.state() == QpState::kRtr)
      qp_.async_events.raise(kCommunicationEstablished);
    if (std::min(request_.length, packet_size) > qp_.mtu() && !request_.has_answer())
      return invalid_request();
    if (request_.is_write()) return write();
    if (request_.is_atomic()) return atomic();
    return request_.opcode == Opcode::kRead ? read() : send();
  }

  uint64_t original() const { return original_; }

 private:
  // An unreliable responder drops a bad request and carries on.
  Status reject(AsyncEvent event, Status status) {
    if (qp_.type() == IB_UVERBS_QPT_RC) qp_.fail(event);
    return status;
  }
  Status invalid_request() { return reject(kQpRequestError, Status::kRemoteInvalidRequest); }
  Status access_error() { return reject(kQpAccessError, Status::kRemoteAccess); }

  Status reach(uint32_t access, Spans& target) {
    const bool has_resources = access == kRemoteWrite || qp_.attributes.max_dest_rd_atomic != 0;
    if (!(qp_.attributes.qp_access_flags & access) || !has_resources) return invalid_request();
    if (request_.length == 0) return Status::kOk;
    const auto span = qp_.fabric.keys.reach(qp_.user(), request_.remote_key,
                                            request_.remote_address, request_.length, access);
    if (!span) return access_error();
    target = {*span};
    return Status::kOk;
  }

  Status settle(Fault fault, Fault own) {
    if (fault == Fault::kNone) return Status::kOk;
    return fault == own ? access_error() : Status::kLocalProtection;
  }

  Arrival arrival() const {
    return {.opcode = request_.opcode,
            .immediate = request_.opcode == Opcode::kSend ? 0 : request_.immediate,
            .solicited = request_.solicited,
            .source_qpn = qp_.attributes.dest_qp_num,
            .service_level = qp_.attributes.dest.sl};
  }

  Status send() {
    if (request_.opcode != Opcode::kSendInvalidate) return qp_.receive(request_.data, arrival());
    Keys& keys = qp_.fabric.keys;
    if (!keys.can_invalidate(qp_.user(), request_.immediate)) return access_error();
    const Status status = qp_.receive(request_.data, arrival());
    if (status == Status::kOk) keys.invalidate(qp_.user(), request_.immediate);
    return status;
  }

  Status write() {
    Spans target;
    if (const Status status = reach(kRemoteWrite, target); status != Status::kOk) return status;
    if (!request_.has_immediate()) return settle(copy(request_.data, target), Fault::kDestination);
    Arrival notice = arrival();
    notice.target = &target;
    return qp_.receive(request_.data, notice);
  }

  Status read() {
    Spans source;
    if (const Status status = reach(kRemoteRead, source); status != Status::kOk) return status;
    return settle(copy(source, request_.data), Fault::kSource);
  }

  Status atomic() {
    if (request_.remote_address % sizeof original_ != 0) return invalid_request();
    Spans target;
    if (const Status status = reach(kRemoteAtomic, target); status != Status::kOk) return status;
    return settle(run_atomic(request_, target[0], original_), Fault::kSource);
  }

  Qp& qp_;
  const WorkRequest& request_;
  uint64_t original_ = 0;
};

wire::Message message_from(const Qp& qp) {
  const ib_uverbs_qp_dest& path = qp.attributes.dest;
  const Gid source = GidTable(qp.fabric.port).entry(path.sgid_index).gid;
  return {.transport = qp.type() == IB_UVERBS_QPT_RC ? wire::Transport::kRc : wire::Transport::kUc,
          .source = source,
          .destination = path.is_global ? Gid::from(path.dgid) : source,
          .traffic_class = path.traffic_class,
          .hop_limit = path.hop_limit,
          .flow_label = path.flow_label,
          .source_qpn = qp.number,
          .destination_qpn = qp.attributes.dest_qp_num,
          .mtu = qp.mtu()};
}

wire::Operation operation_of(const WorkRequest& request) {
  switch (request.opcode) {
    case Opcode::kRead:
      return wire::Operation::kReadRequest;
    case Opcode::kCompareSwap:
      return wire::Operation::kCompareSwap;
    case Opcode::kFetchAdd:
      return wire::Operation::kFetchAdd;
    default:
      return request.is_write() ? wire::Operation::kWrite : wire::Operation::kSend;
  }
}

void show_request(const Qp& qp, const WorkRequest& request) {
  const std::vector<uint8_t> payload =
      request.has_answer() ? std::vector<uint8_t>() : contents(request.data);
  if (!request.has_answer() && payload.size() != request.length) return;
  wire::Message message = message_from(qp);
  message.operation = operation_of(request);
  message.psn = qp.attributes.sq_psn;
  message.solicited = request.solicited;
  message.remote_address = request.remote_address;
  message.rkey = request.remote_key;
  message.length = request.length;
  if (request.has_immediate()) message.immediate = request.immediate;
  if (request.opcode == Opcode::kSendInvalidate) message.invalidate = request.immediate;
  message.swap_or_add = request.swap_or_add;
  message.compare = request.compare;
  message.payload = payload;
  qp.fabric.show(message);
}

void show_answer(const Qp& peer, const WorkRequest& request, Status status, uint32_t psn,
                 uint32_t packets, uint64_t original) {
  wire::Message message = message_from(peer);
  message.operation = wire::Operation::kAck;
  message.psn = psn;
  message.msn = peer.messages_received & kLow24;
  std::vector<uint8_t> payload;
  switch (status) {
    case Status::kReceiverNotReady:
      message.syndrome = wire::kRnrNak | peer.attributes.min_rnr_timer;
      break;
    case Status::kRemoteInvalidRequest:
      message.syndrome = wire::kInvalidRequestNak;
      break;
    case Status::kRemoteAccess:
      message.syndrome = wire::kRemoteAccessNak;
      break;
    case Status::kRemoteOperation:
      message.syndrome = wire::kRemoteOperationNak;
      break;
    case Status::kOk:
      if (request.is_atomic()) {
        message.operation = wire::Operation::kAtomicAck;
        message.original = original;
      } else if (request.opcode == Opcode::kRead) {
        message.operation = wire::Operation::kReadResponse;
        payload = contents(request.data);
        message.payload = payload;
      } else {
        message.psn = (psn + packets - 1) & kLow24;
      }
      break;
    default:
      return;
  }
  peer.fabric.show(message);
}

}  // namespace

Status send_connected(Qp& qp, const WorkRequest& request) {
  const bool reliable = qp.type() == IB_UVERBS_QPT_RC, watched = qp.fabric.is_watched();
  const uint32_t psn = qp.attributes.sq_psn, packets = packets_in(request.length, qp.mtu());
  const uint32_t next_psn = (psn + packets) & kLow24;
  if (watched) show_request(qp, request);

  Status status = Status::kNoAnswer;
  if (Qp* peer = responder_of(qp)) {
    Responder responder(*peer, request);
    status = responder.run(qp.mtu());
    if (status == Status::kOk) {
      peer->attributes.rq_psn = next_psn;
      ++peer->messages_received;
    }
    if (watched && reliable)
      show_answer(*peer, request, status, psn, packets, responder.original());
  }
  if (!reliable && status != Status::kLocalProtection) status = Status::kOk;
  if (status == Status::kOk) qp.attributes.sq_psn = next_psn;
  return status;
}

}  // namespace runtime
