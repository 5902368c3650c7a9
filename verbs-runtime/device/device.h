// SPDX-License-Identifier: GPL-2.0-or-later
// One adapter of the fabric, with its ports.
#pragma once

#include <deque>

#include "verbs-runtime/base/file.h"
#include "verbs-runtime/device/object.h"
#include "verbs-runtime/device/port.h"

namespace runtime {

class EventFile;
class Topology;

class Device {
 public:
  Device(Topology& owner, uint32_t own_index);
  Device(const Device&) = delete;

  // Null if there is none with that number.
  Port* port(uint64_t number) {
    return number >= 1 && number <= ports.size() ? &ports[number - 1] : nullptr;
  }
  // An event of a port, or with 0 of the device, for every client.
  void broadcast(AsyncEvent event, uint8_t port_number);

  Topology& topology;
  const Adapter& adapter;
  const uint32_t index;
  const std::string name, node_name;
  const uint64_t guid;
  const Node node;
  std::deque<Port> ports;
  std::vector<std::weak_ptr<EventFile>> async_files;
};

}  // namespace runtime
