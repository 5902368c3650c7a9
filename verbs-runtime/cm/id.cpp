// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/cm/id.h"

#include "verbs-runtime/cm/channel.h"
#include "verbs-runtime/cm/names.h"
#include "verbs-runtime/device/fabric.h"

namespace runtime::cm {

Id::Id(Channel& owner, uint16_t space, uint8_t type)
    : registry(owner.registry()),
      channel(&owner),
      port_space(space),
      qp_type(type),
      starting_psn(registry.random() & kLow24) {
  require(registry.id_count < kMaxCmIds, ENOMEM,
          "The device has its limit of {} rdma_cm ids, counted over all processes", kMaxCmIds);
  number = registry.ids.add(this);
  ++registry.id_count;
}

Id::~Id() {
  uid = 0;
  close();
  for (const auto& [membership, unused] : memberships) registry.memberships.remove(membership);
  registry.ids.remove(number);
  --registry.id_count;
}

void Id::close() {
  if (stage == Stage::kRemoved) return;
  registry.services.release(*this);
  stage = Stage::kRemoved;
  connection.abandon();
}

void Id::require_open() const {
  if (stage != Stage::kRemoved) return;
  refuse(ENXIO, "The id has lost its device, {}, to a fatal error, and can only be destroyed",
         port->device.name);
}

void Id::report(Event event) {
  if (uid == 0) return;
  event.uid = uid;
  event.id = number;
  channel->post(*this, event);
}

void Id::report(const Failure& failure) {
  explain(failure);
  report(failure.event);
}

void Id::explain(const Failure& failure) const {
  Explainer* const explainer = registry.fabric.explainer;
  if (uid == 0 || !explainer) return;
  const char* const type = name_of(static_cast<FailureType>(failure.event.event));
  const auto status = static_cast<int32_t>(failure.event.status);
  explainer->tell({channel->process(),
                   status == 0 ? Reason("An rdma_cm id got {}", type)
                               : Reason("An rdma_cm id got {} with status {}", type, status),
                   failure.reason});
}

uint32_t Id::use_default_qkey() {
  constexpr uint32_t kUdpQkey = 0x01234567;
  constexpr uint32_t kIpoibBroadcastQkey = 0x0b1b;
  return qkey = port_space == RDMA_PS_IPOIB ? kIpoibBroadcastQkey : kUdpQkey;
}

}  // namespace runtime::cm
