// SPDX-License-Identifier: GPL-2.0-or-later
// Raw packet QPs. The switch learns no addresses: each frame comes to every port, whose flows
// decide.
#include "verbs-runtime/device/lone_packet.h"
#include "verbs-runtime/device/transports.h"

namespace runtime {

namespace {

constexpr size_t kEthernetHeader = 14;

struct Frame : LonePacket {
  void arrive(Fate fate) const;
};

void Frame::arrive(Fate fate) const {
  const std::vector<uint8_t> bytes = payload.bytes();
  for (const auto& [port, takers] : fabric.steering.takers(bytes, from)) {
    count_at(*port, fate);
    if (fate == Fate::kLost) continue;
    for (Qp* taker : takers) hand_frame(*taker, payload);
  }
}

}  // namespace

Outcome send_frame(Qp& qp, const WorkRequest& request) {
  if (request.length < kEthernetHeader || request.length > qp.fabric.limits.frame_bytes) {
    return {Status::kLocalLength, "sg_list holds {}, and a frame has from {} to {}",
            Count{request.length, "byte"}, kEthernetHeader, qp.fabric.limits.frame_bytes};
  }
  const std::vector<uint8_t> bytes = contents(request.data);
  if (bytes.empty()) return own_memory_has_gone();
  const Spans data = held_in(bytes, request.data);
  const Traffic traffic{.packets = 1, .bytes = bytes.size(), .multicast = is_group_frame(bytes)};
  return send_off(qp, Frame{{qp.fabric, qp.port(), qp, traffic, data}}, [&] {
    if (qp.fabric.capture) qp.fabric.capture(bytes);
    qp.fabric.steering.sniff(qp.port(), data);
  });
}

}  // namespace runtime
