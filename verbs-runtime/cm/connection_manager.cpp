// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/cm/connection_manager.h"

#include "verbs-runtime/cm/channel.h"
#include "verbs-runtime/cm/device_watch.h"
#include "verbs-runtime/device/fabric.h"

namespace runtime {

ConnectionManager::ConnectionManager(FileTable& files, Fabric& fabric, ListenObserver observer)
    : state_(new State{files, fabric, fabric.topology, cm::Services(std::move(observer))}),
      watch_(std::make_unique<cm::DeviceWatch>(*state_)) {}

ConnectionManager::~ConnectionManager() = default;

Fd ConnectionManager::open() {
  const auto channel = std::make_shared<cm::Channel>(*state_);
  Fd stand_in = channel->take_client_end();
  state_->files.add(stand_in, channel);
  return stand_in;
}

}  // namespace runtime
