// SPDX-License-Identifier: GPL-2.0-or-later
// UD and raw packet QPs. What finds no taker is dropped, and the sender never knows.
#include "verbs-runtime/device/fabric.h"
#include "verbs-runtime/device/transports.h"

namespace runtime {

using mlx4::Cqe;
using mlx4::Status;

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
  const mlx4::DatagramSegment& address = request.datagram;
  const GidTable gids(qp.fabric.port);
  const bool roce = qp.fabric.port.is_roce(),
             global = address.global_path_bits & mlx4::DatagramSegment::kGlobal;
  const PortAddress source = gids.entry(global ? address.gid_index : 0);
  if ((be32toh(address.port_pd) & kLow24) != qp.setup.pd->number || source.empty() ||
      (roce && !global))
    return Status::kLocalOperation;
  if (request.length > kPortMtu) return Status::kLocalLength;
  const std::vector<uint8_t> payload = contents(request.data);
  if (payload.size() != request.length) return Status::kLocalProtection;

  const uint32_t route = be32toh(address.sl_class_flow), qkey = be32toh(address.qkey);
  wire::Message message{.transport = wire::Transport::kUd,
                        .source = source.gid,
                        .destination = global ? Gid::from(address.dgid) : source.gid,
                        .traffic_class = static_cast<uint8_t>(route >> 20),
                        .hop_limit = address.hop_limit,
                        .flow_label = route & 0xfffff,
                        .source_qpn = qp.number,
                        .destination_qpn = be32toh(address.qpn) & kLow24,
                        .psn = qp.attributes.sq_psn,
                        .mtu = kPortMtu,
                        .solicited = request.solicited,
                        .qkey = qkey & kUseOwnQkey ? qp.attributes.qkey : qkey,
                        .payload = payload};
  if (request.has_immediate()) message.immediate = request.immediate;
  qp.attributes.sq_psn = (qp.attributes.sq_psn + 1) & kLow24;
  if (qp.fabric.is_watched()) qp.fabric.show(message);

  const auto header = wire::routing_header(message, roce && !gids.is_roce_v1(address.gid_index));
  const Spans data{own_bytes(header.data(), global ? header.size() : 0),
                   own_bytes(payload.data(), payload.size())};
  const Arrival arrival{.opcode = request.has_immediate() ? Cqe::kGotSendImmediate : Cqe::kGotSend,
                        .immediate = message.immediate.value_or(0),
                        .solicited = request.solicited,
                        .source_qpn = qp.number,
                        .service_level = static_cast<uint8_t>(route >> (roce ? 29 : 28)),
                        .has_grh = global,
                        .skipped = static_cast<uint32_t>(global ? 0 : header.size())};
  for (Qp* receiver : addressees(qp, message, be16toh(address.dlid), global)) {
    if (receiver->type() == IB_UVERBS_QPT_UD && receiver->can_receive() &&
        receiver->attributes.qkey == message.qkey)
      receiver->receive(data, arrival);
  }
  return Status::kOk;
}

Status send_frame(Qp& qp, const WorkRequest& request) {
  if (request.length < kEthernetHeader || request.length > kMaxFrame) return Status::kLocalLength;
  const std::vector<uint8_t> frame = contents(request.data);
  if (frame.empty()) return Status::kLocalProtection;
  qp.fabric.show(frame);
  qp.fabric.steering.deliver(frame);
  return Status::kOk;
}

}  // namespace runtime
