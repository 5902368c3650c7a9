// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/topology.h"

namespace runtime {

Topology::Topology(EventLoop& event_loop, const Shape& asked) : loop(event_loop), shape(asked) {
  devices.emplace_back(*this, 0);
}

std::optional<Reason> Topology::why_unreachable(const Port& from, uint16_t dlid, bool global,
                                                const Gid& dgid, const Port* /*to*/) const {
  if (!from.is_roce() && dlid != kLid)
    return Reason("ah_attr.dlid is {}, and the fabric's one port has LID {}", dlid, kLid);
  if (global && from.index_of(dgid) < 0)
    return Reason("ah_attr.grh.dgid is {}, and the fabric's one port has no such GID", dgid);
  return std::nullopt;
}

}  // namespace runtime
