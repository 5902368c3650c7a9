// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/packets.h"

#include "verbs-runtime/device/qp.h"
#include "verbs-runtime/device/traffic.h"

namespace runtime {

std::string to_text(const PeerName& name) {
  return to_text(name.process ? Reason("QP {x} of pid {}", name.qpn, *name.process)
                              : Reason("QP {x}", name.qpn));
}

Origin::Origin(const Qp& qp)
    : qpn(qp.number), process(qp.process()), type(qp.type()), lid(qp.port().lid()) {}

uint32_t Train::psns() const {
  return packets_in(length, mtu);
}

Train Train::part(uint32_t first, uint32_t count) const {
  const uint32_t skipped = first * mtu;
  Train made = *this;
  made.psn = (psn + first) & kLow24;
  made.ordinal += first;
  made.offset += skipped;
  made.length = std::min(length - skipped, count * mtu);
  made.continues_read |= request.opcode == Opcode::kRead && first != 0;
  if (!request.has_answer()) made.payload = payload.part(skipped, made.length);
  return made;
}

uint32_t Answer::packets() const {
  return packets_in(payload.length(), mtu);
}

Answer Answer::part(uint32_t first, uint32_t count) const {
  const uint64_t skipped = uint64_t{first} * mtu;
  Answer made = *this;
  made.psn = (psn + first) & kLow24;
  made.ordinal += first;
  made.opens &= first == 0;
  made.closes &= first + count == packets();
  made.payload = payload.part(skipped, std::min(payload.length() - skipped, uint64_t{count} * mtu));
  return made;
}

}  // namespace runtime
