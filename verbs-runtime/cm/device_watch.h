// SPDX-License-Identifier: GPL-2.0-or-later
// Tells the ids of what happens to their devices and ports.
#pragma once

#include "verbs-runtime/cm/id.h"
#include "verbs-runtime/device/device.h"

namespace runtime::cm {

class DeviceWatch final : private DeviceUser {
 public:
  explicit DeviceWatch(Registry& registry);
  DeviceWatch(const DeviceWatch&) = delete;
  ~DeviceWatch();

 private:
  void lose_device(const Device& device) override;
  void lose_link(const Port& port) override;
  void lose_gid(const Port& port, const Gid& gid) override;

  Registry& registry_;
};

}  // namespace runtime::cm
