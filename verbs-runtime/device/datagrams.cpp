// SPDX-License-Identifier: GPL-2.0-or-later
// UD and raw packet QPs. What finds no taker is dropped, and the sender never knows.
#include "verbs-runtime/device/fabric.h"
#include "verbs-runtime/device/transports.h"

namespace runtime {

namespace {

constexpr uint32_t kUseOwnQkey = 1U << 31;
constexpr size_t kEthernetHeader = 14;

std::vector<Qp*> addressees(const Qp& sender, const wire::Message& message, uint16_t dlid,
                            bool global) {
  const Fabric& fabric = sender.fabric;
  if (message.destination_qpn == kMulticastQpn) {
    std::vector<Qp*> members = fabric.steering.members(message.destination);
    if (sender.setup.flags & IB_UVERBS_QP_CREATE_BLOCK_MULTICAST_LOOPBACK)
      std::erase(members, &sender);
    return members;
  }
  Qp* qp = fabric.qps.find(message.destination_qpn);
  if (!qp || !fabric.is_addressed(dlid, global, message.destination)) return {};
  return {qp};
}

}  // namespace

Status send_datagram(Qp& qp, const WorkRequest& request) {
  const DatagramAddress& address = request.datagram;
  const GidTable gids(qp.fabric.port);
  const bool roce = qp.fabric.port.is_roce(), global = address.global;
  const PortAddress source = gids.entry(global ? address.gid_index : 0);
  if (address.pd_number != qp.setup.pd->number || source.empty() || (roce && !global))
    return Status::kLocalOperation;
  if (request.length > kPortMtu) return Status::kLocalLength;
  const std::vector<uint8_t> payload = contents(request.data);
  if (payload.size() != request.length) return Status::kLocalProtection;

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
  const Arrival arrival{.opcode = request.opcode,
                        .immediate = message.immediate.value_or(0),
                        .solicited = request.solicited,
                        .source_qpn = qp.number,
                        .service_level = address.service_level,
                        .has_grh = global,
                        .skipped = static_cast<uint32_t>(global ? 0 : header.size())};
  for (Qp* receiver : addressees(qp, message, address.dlid, global)) {
    if (receiver->type() == IB_UVERBS_QPT_UD && receiver->can_receive() &&
        receiver->attributes.qkey == message.qkey)
      receiver->receive(data, arrival);
  }
  return Status::kOk;
}

Status send_frame(Qp& qp, const WorkRequest& request) {
  if (request.length < kEthernetHeader || request.length > qp.fabric.limits.frame_bytes)
    return Status::kLocalLength;
  const std::vector<uint8_t> frame = contents(request.data);
  if (frame.empty()) return Status::kLocalProtection;
  const Spans data = held_in(frame, request.data);
  qp.fabric.show(frame, data);
  qp.fabric.steering.deliver(frame, data);
  return Status::kOk;
}

}  // namespace runtime
