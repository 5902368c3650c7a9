// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/responder.h"

#include "verbs-runtime/device/atomics.h"
#include "verbs-runtime/device/fabric.h"
#include "verbs-runtime/device/names.h"

namespace runtime {

constexpr Status kInvalid = Status::kRemoteInvalidRequest;

Outcome Responder::run() {
  if (!std::exchange(qp_.heard_from_peer, true) && qp_.state() == QpState::kRtr)
    qp_.async_events.raise(kCommunicationEstablished);
  const uint32_t packet = std::min(request_.length, requester_.mtu());
  if (packet > qp_.mtu() && !request_.has_answer()) {
    return reject(kInvalid,
                  Reason("path_mtu is IBV_MTU_{}, which makes a packet of {} bytes, and the peer's "
                         "is IBV_MTU_{}",
                         requester_.mtu(), packet, qp_.mtu()),
                  Reason("The peer's path_mtu is IBV_MTU_{}, which makes a packet of {} bytes, and "
                         "this QP's is IBV_MTU_{}",
                         requester_.mtu(), packet, qp_.mtu()));
  }
  if (request_.is_write()) return write();
  if (request_.is_atomic()) return atomic();
  return request_.opcode == Opcode::kRead ? read() : send();
}

// An unreliable responder drops a bad request and carries on.
Outcome Responder::reject(Status status, const Reason& for_requester, const Reason& for_responder) {
  if (qp_.type() == IB_UVERBS_QPT_RC) {
    qp_.fail(status == kInvalid ? FatalEvent::kQpRequestError : FatalEvent::kQpAccessError,
             Reason("A peer's {}, from {}, was refused: {}", operation_in(request_),
                    requester_.name_for(qp_), for_responder));
  }
  return {status, for_requester};
}

Outcome Responder::deny(Denial denial, const KeyUse& use, const char* member) {
  const Keys& keys = qp_.fabric.keys;
  return reject(Status::kRemoteAccess, keys.explain(denial, use, member, Side::kPeer),
                keys.explain(denial, use, std::string("its ") + member, Side::kOwn));
}

Outcome Responder::reach(uint32_t access, Spans& target) {
  if (!(qp_.attributes.qp_access_flags & access)) {
    return reject(kInvalid, Reason("The peer's qp_access_flags lacks {}", access_flags(access)),
                  Reason("This QP's qp_access_flags lacks {}", access_flags(access)));
  }
  if (access != kRemoteWrite && qp_.attributes.max_dest_rd_atomic == 0) {
    return reject(kInvalid,
                  Reason("The peer's max_dest_rd_atomic (responder_resources in rdma_cm) is 0, so "
                         "it takes no READ or atomic"),
                  Reason("This QP's max_dest_rd_atomic (responder_resources in rdma_cm) is 0"));
  }
  if (request_.length == 0) return {};
  const KeyUse use{qp_.user(), request_.remote_key, request_.remote_address, request_.length,
                   access};
  const Denial denial = qp_.fabric.keys.reach(use, target);
  if (denial == Denial::kNone) return {};
  return deny(denial, use, request_.is_atomic() ? "wr.atomic.rkey" : "wr.rdma.rkey");
}

Outcome Responder::settle(Fault fault, Fault own) {
  if (fault == Fault::kNone) return {};
  if (fault != own) return own_memory_has_gone();
  const Reason range("{} at {x}", Count{request_.length, "byte"}, request_.remote_address);
  return reject(
      Status::kRemoteAccess,
      Reason("The peer's memory, {}, is registered but no longer mapped with the access needed",
             range),
      Reason("Memory that it names, {}, was unmapped or protected after its registration", range));
}

Arrival Responder::arrival() const {
  return {.sender = &requester_,
          .opcode = request_.opcode,
          .immediate = request_.opcode == Opcode::kSend ? 0 : request_.immediate,
          .solicited = request_.solicited,
          .source_qpn = qp_.attributes.dest_qp_num,
          .service_level = qp_.attributes.dest.sl};
}

Outcome Responder::send() {
  if (request_.opcode != Opcode::kSendInvalidate) return qp_.receive(request_.data, arrival());
  Keys& keys = qp_.fabric.keys;
  const KeyUse use{qp_.user(), request_.immediate};
  if (const Denial denial = keys.check_invalidation(use); denial != Denial::kNone)
    return deny(denial, use, "invalidate_rkey");
  Outcome outcome = qp_.receive(request_.data, arrival());
  if (outcome.ok()) keys.invalidate(use.key);
  return outcome;
}

Outcome Responder::write() {
  Spans target;
  if (Outcome reached = reach(kRemoteWrite, target); !reached.ok()) return reached;
  if (!request_.has_immediate()) return settle(copy(request_.data, target), Fault::kDestination);
  Arrival notice = arrival();
  notice.target = &target;
  return qp_.receive(request_.data, notice);
}

Outcome Responder::read() {
  Spans source;
  if (Outcome reached = reach(kRemoteRead, source); !reached.ok()) return reached;
  return settle(copy(source, request_.data), Fault::kSource);
}

Outcome Responder::atomic() {
  if (request_.remote_address % sizeof original_ != 0) {
    const Reason misaligned("wr.atomic.remote_addr is {x}, which is not a multiple of 8",
                            request_.remote_address);
    return reject(kInvalid, misaligned, Reason("Its {}", misaligned));
  }
  Spans target;
  if (Outcome reached = reach(kRemoteAtomic, target); !reached.ok()) return reached;
  return settle(run_atomic(request_, target[0], original_), Fault::kSource);
}

}  // namespace runtime
