// SPDX-License-Identifier: GPL-2.0-or-later
// RC and UC: finds the peer, has it respond, and shows the traffic.
#include "verbs-runtime/device/fabric.h"
#include "verbs-runtime/device/names.h"
#include "verbs-runtime/device/responder.h"
#include "verbs-runtime/device/traffic.h"
#include "verbs-runtime/device/transports.h"

namespace runtime {

namespace {

// Why a packet would be dropped, or its acknowledgement would go astray.
std::optional<Reason> why_unanswered(const Qp& qp, const Qp* peer) {
  const ib_uverbs_modify_qp& own = qp.attributes;
  if (auto lost = qp.fabric.topology.why_unreachable(qp.port(), own.dest.dlid, own.dest.is_global,
                                                     Gid::from(own.dest.dgid),
                                                     peer ? &peer->port() : nullptr))
    return lost;
  if (auto deaf = why_deaf(peer, qp, own.dest_qp_num, "dest_qp_num")) return deaf;
  if (!peer->send_ring->memory().alive())
    return Reason("The process of the peer, {}, has ended", peer->name_for(qp));
  if (qp.type() == IB_UVERBS_QPT_UC) return std::nullopt;
  const ib_uverbs_modify_qp& other = peer->attributes;
  if (other.dest_qp_num != qp.number) {
    return Reason("The peer, {}, has dest_qp_num {x}, and this is QP {x}", peer->name_for(qp),
                  other.dest_qp_num, qp.number);
  }
  if (other.rq_psn != own.sq_psn) {
    return Reason("sq_psn stands at {x}, and the rq_psn of the peer, {}, at {x}", own.sq_psn,
                  peer->name_for(qp), other.rq_psn);
  }
  return std::nullopt;
}

wire::Message message_from(const Qp& qp) {
  const ib_uverbs_qp_dest& path = qp.attributes.dest;
  const Gid source = GidTable(qp.port()).entry(path.sgid_index).gid;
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

std::optional<Reason> why_deaf(const Qp* receiver, const Qp& sender, uint32_t qpn,
                               const char* member) {
  if (!receiver) return Reason("{} is {x}, and no QP has that number now", member, qpn);
  if (receiver->type() != sender.type()) {
    return Reason("The peer, {}, is {}, and this is {}", receiver->name_for(sender),
                  a_qp_of(receiver->type()), a_qp_of(sender.type()));
  }
  if (receiver->can_receive()) return std::nullopt;
  const PeerName name = receiver->name_for(sender);
  if (receiver->state() != QpState::kError)
    return Reason("The peer, {}, is in {}, and receives nothing before RTR", name,
                  name_of(receiver->state()));
  return Reason(
      "The peer, {}, is in ERR, {}", name,
      receiver->was_told_to_stop() ? "where its program moved it" : "after a failure there");
}

Outcome send_connected(Qp& qp, const WorkRequest& request) {
  const bool reliable = qp.type() == IB_UVERBS_QPT_RC, watched = qp.fabric.is_watched();
  const uint32_t psn = qp.attributes.sq_psn, packets = packets_in(request.length, qp.mtu());
  const uint32_t next_psn = (psn + packets) & kLow24;
  if (watched) show_request(qp, request);

  Qp* peer = qp.fabric.qps.find(qp.attributes.dest_qp_num);
  Outcome outcome;
  if (const std::optional<Reason> silence = why_unanswered(qp, peer)) {
    outcome = {Status::kNoAnswer, *silence};
  } else {
    Responder responder(*peer, qp, request);
    outcome = responder.run();
    if (outcome.ok()) {
      peer->attributes.rq_psn = next_psn;
      ++peer->messages_received;
    }
    if (watched && reliable)
      show_answer(*peer, request, outcome.status(), psn, packets, responder.original());
    // A reliable sender words a missing receive only once it gives up.
    const bool is_retried = outcome.status() == Status::kReceiverNotReady && reliable;
    if (is_peers_doing(outcome) && !is_retried && (reliable || qp.fabric.explainer))
      outcome = naming_peer(outcome, *peer, qp);
  }
  if (!reliable && is_peers_doing(outcome)) {
    qp.tell("A UC message from {} was dropped", outcome.reason());
    outcome = {};
  }
  if (outcome.ok()) qp.attributes.sq_psn = next_psn;
  return outcome;
}

}  // namespace runtime
