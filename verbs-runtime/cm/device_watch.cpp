// SPDX-License-Identifier: GPL-2.0-or-later
// Follows cma_process_remove() and cma_netdev_change() in Linux's cma.c, and its ucma_close_id().
#include "verbs-runtime/cm/device_watch.h"

#include "verbs-runtime/cm/multicast.h"

namespace runtime::cm {

DeviceWatch::DeviceWatch(Registry& registry) : registry_(registry) {
  for (Device& device : registry_.topology.devices) device.users.insert(this);
}

DeviceWatch::~DeviceWatch() {
  for (Device& device : registry_.topology.devices) device.users.erase(this);
}

void DeviceWatch::lose_device(const Device& device) {
  for (Id* id : registry_.ids.all()) {
    if (!id->port || &id->port->device != &device || id->stage == Stage::kRemoved) continue;
    id->report(Failure(FailureType::kDeviceRemoval, 0, device.why_failed()));
    id->close();
  }
}

void DeviceWatch::lose_link(const Port& port) {
  // Only InfiniBand has a subnet administrator, which forgets the port's groups.
  if (port.is_roce()) return;
  for (Id* id : registry_.ids.all()) {
    if (id->port == &port && id->stage != Stage::kRemoved) expel(*id, port.why_down());
  }
}

void DeviceWatch::lose_gid(const Port& port, const Gid& gid) {
  for (Id* id : registry_.ids.all()) {
    if (id->port != &port || id->source_gid != gid || id->stage == Stage::kRemoved) continue;
    // One with a peer keeps the address that the peer knows it by.
    if (id->stage == Stage::kBound || id->stage == Stage::kListening) id->source_gid = *port.gid(0);
    id->report(
        Failure(FailureType::kAddrChange, 0,
                Reason("GID 0 of {} has changed from {} to {}", port.name, gid, *port.gid(0))));
  }
}

}  // namespace runtime::cm
