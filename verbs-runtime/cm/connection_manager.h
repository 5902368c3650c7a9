// SPDX-License-Identifier: GPL-2.0-or-later
// /dev/infiniband/rdma_cm. As in the kernel, it only brokers: the library moves the QPs itself.
#pragma once

#include <functional>
#include <memory>

#include "verbs-runtime/base/explainer.h"
#include "verbs-runtime/base/file.h"
#include "verbs-runtime/device/port.h"

namespace runtime {

class Fabric;
namespace cm {
class DeviceWatch;
}

class ConnectionManager {
 public:
  // Hears when a port gets its first listener, and when it loses its last.
  using ListenObserver = std::function<void(uint16_t port, bool listening)>;

  // The table must be cleared before this object goes.
  ConnectionManager(FileTable& files, Fabric& fabric, ListenObserver observer);
  ~ConnectionManager();

  // Adds a new open file to the table, and returns the client's stand-in for it.
  Fd open();

  struct State;

 private:
  std::unique_ptr<State> state_;
  std::unique_ptr<cm::DeviceWatch> watch_;
};

}  // namespace runtime
