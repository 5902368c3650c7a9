// SPDX-License-Identifier: GPL-2.0-or-later
// UD and raw packet QPs. What finds no taker is dropped, and the sender never knows.
#include "verbs-runtime/device/fabric.h"
#include "verbs-runtime/device/transports.h"

namespace runtime {

namespace {

constexpr uint32_t kUseOwnQkey = 1U << 31;
constexpr size_t kEthernetHeader = 14;

constexpr Wording<1> kDropped = "A datagram from {} was dropped";

Outcome check_address(const Qp& qp, const DatagramAddress& address) {
  constexpr Status kFailed = Status::kLocalOperation;
  const GidTable gids(qp.port());
  if (address.pd_number != qp.setup.pd->number)
    return {kFailed, "wr.ud.ah is not an AH of the QP's PD"};
  if (!address.global && qp.port().is_roce())
    return {kFailed, "The AH's ah_attr.is_global is 0, and RoCE needs a GRH"};
  if (address.global && gids.entry(address.gid_index).empty()) {
    return {kFailed, "The AH's ah_attr.grh.sgid_index is {}, and the port has no GID there",
            address.gid_index};
  }
  return {};
}

// An untagged Ethernet frame carries no service level. In its place the completion says which
// header is in the buffer's first 40 bytes (annex A17.4.5.1), in the code that UCX relies on.
uint8_t service_level_on_arrival(const Port& port, const DatagramAddress& address) {
  constexpr uint8_t kGrh = 0, kIpv6 = 1, kIpv4 = 2;
  if (!port.is_roce()) return address.service_level;
  if (GidTable(port).is_roce_v1(address.gid_index)) return kGrh;
  return address.dgid.is_ipv4() ? kIpv4 : kIpv6;
}

std::vector<Qp*> members_for(const Qp& sender, const Gid& group, bool global) {
  std::vector<Qp*> members = sender.fabric.steering.members(group);
  if (members.empty() && sender.fabric.explainer) {
    sender.tell(kDropped,
                global ? Reason("No QP is attached to the multicast group {}", group)
                       : Reason("The AH's ah_attr.is_global is 0, and multicast needs a GRH"));
  }
  if (sender.setup.flags & IB_UVERBS_QP_CREATE_BLOCK_MULTICAST_LOOPBACK)
    std::erase(members, &sender);
  return members;
}

std::vector<Qp*> addressees(const Qp& sender, const wire::Message& message,
                            const DatagramAddress& address) {
  if (address.qpn == kMulticastQpn) return members_for(sender, message.destination, address.global);
  Qp* receiver = sender.fabric.qps.find(address.qpn);
  if (const auto lost = sender.fabric.topology.why_unreachable(
          sender.port(), address.dlid, address.global, address.dgid,
          receiver ? &receiver->port() : nullptr)) {
    sender.tell(kDropped, *lost);
    return {};
  }
  return {receiver};
}

// `receiver` is null if no QP has the number.
Outcome deliver(const Qp& sender, Qp* receiver, const WorkRequest& request, uint32_t qkey,
                const Spans& data, const Arrival& arrival) {
  if (const auto deaf = why_deaf(receiver, sender, request.datagram.qpn, "wr.ud.remote_qpn"))
    return {Status::kNoAnswer, *deaf};
  if (receiver->attributes.qkey != qkey) {
    return {Status::kNoAnswer,
            "{} is {x}, and the qkey of the peer, {}, is {x}",
            request.datagram.qkey & kUseOwnQkey
                ? "wr.ud.remote_qkey has its top bit set, so the Q_Key is this QP's own, which"
                : "wr.ud.remote_qkey",
            qkey,
            receiver->name_for(sender),
            receiver->attributes.qkey};
  }
  Outcome outcome = receiver->receive(data, arrival);
  if (outcome.ok() || !sender.fabric.explainer) return outcome;
  return naming_peer(outcome, *receiver, sender);
}

}  // namespace

Outcome send_datagram(Qp& qp, const WorkRequest& request) {
  const DatagramAddress& address = request.datagram;
  const GidTable gids(qp.port());
  const bool roce = qp.port().is_roce(), global = address.global;
  const PortAddress source = gids.entry(global ? address.gid_index : 0);
  if (Outcome checked = check_address(qp, address); !checked.ok()) return checked;
  if (request.length > kPortMtu)
    return {Status::kLocalLength,
            "sg_list holds {} bytes, and a datagram at most the port's MTU of {}", request.length,
            kPortMtu};
  const std::vector<uint8_t> payload = contents(request.data);
  if (payload.size() != request.length) return own_memory_has_gone();

  wire::Message message{.transport = wire::Transport::kUd,
                        .source = source.gid,
                        .destination = global ? address.dgid : source.gid,
                        .traffic_class = address.traffic_class,
                        .hop_limit = address.hop_limit,
                        .flow_label = address.flow_label,
                        .source_qpn = qp.number,
                        .destination_qpn = address.qpn,
                        .psn = qp.attributes.sq_psn,
                        .mtu = kPortMtu,
                        .solicited = request.solicited,
                        .qkey = address.qkey & kUseOwnQkey ? qp.attributes.qkey : address.qkey,
                        .payload = payload};
  if (request.has_immediate()) message.immediate = request.immediate;
  qp.attributes.sq_psn = (qp.attributes.sq_psn + 1) & kLow24;
  if (qp.fabric.is_watched()) qp.fabric.show(message);

  const auto header = wire::routing_header(message, roce && !gids.is_roce_v1(address.gid_index));
  Spans data = held_in(payload, request.data);
  if (global) data.insert(data.begin(), own_bytes(header));
  const Arrival arrival{.sender = qp,
                        .opcode = request.opcode,
                        .immediate = message.immediate.value_or(0),
                        .solicited = request.solicited,
                        .source_qpn = qp.number,
                        .service_level = service_level_on_arrival(qp.port(), address),
                        .has_grh = global,
                        .skipped = static_cast<uint32_t>(global ? 0 : header.size())};
  for (Qp* receiver : addressees(qp, message, address)) {
    const Outcome outcome = deliver(qp, receiver, request, message.qkey, data, arrival);
    // A member that only sends has no use for its own copy.
    const bool is_own_copy = receiver == &qp && address.qpn == kMulticastQpn;
    if (!outcome.ok() && !is_own_copy) qp.tell(kDropped, outcome.reason());
  }
  return {};
}

Outcome send_frame(Qp& qp, const WorkRequest& request) {
  if (request.length < kEthernetHeader || request.length > qp.fabric.limits.frame_bytes) {
    return {Status::kLocalLength, "sg_list holds {}, and a frame has from {} to {}",
            Count{request.length, "byte"}, kEthernetHeader, qp.fabric.limits.frame_bytes};
  }
  const std::vector<uint8_t> frame = contents(request.data);
  if (frame.empty()) return own_memory_has_gone();
  const Spans data = held_in(frame, request.data);
  qp.fabric.show(frame, data);
  qp.fabric.steering.deliver(frame, data);
  return {};
}

}  // namespace runtime
