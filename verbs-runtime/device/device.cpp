// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/device.h"

#include "verbs-runtime/device/event_file.h"
#include "verbs-runtime/device/topology.h"

namespace runtime {

Device::Device(Topology& owner, uint32_t own_index)
    : topology(owner),
      adapter(*owner.shape.adapter),
      index(own_index),
      name(adapter.identity.name),
      node_name("uverbs" + std::to_string(index)),
      guid(adapter.identity.node_guid),
      node{node_name.c_str(), kUverbsNode.major, kUverbsNode.minor + index} {
  ports.emplace_back(owner.loop, *this, kPort, owner.shape.link);
}

void Device::broadcast(AsyncEvent event, uint8_t port_number) {
  for (const std::weak_ptr<EventFile>& entry : async_files) {
    if (const std::shared_ptr<EventFile> file = entry.lock())
      file->post(nullptr, port_number, event);
  }
}

}  // namespace runtime
