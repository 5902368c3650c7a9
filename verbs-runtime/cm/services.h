// SPDX-License-Identifier: GPL-2.0-or-later
// The port spaces: which ids hold each port, and which of them listen.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "verbs-runtime/cm/connection_manager.h"

namespace runtime::cm {

struct Id;

class Services {
 public:
  explicit Services(ConnectionManager::ListenObserver observer);

  // Takes the port in the id's source address, or puts an ephemeral one there.
  void bind(Id& id);
  void listen(Id& id);
  void release(Id& id);

  std::span<Id* const> holders(uint64_t service_id) const;

 private:
  uint16_t ephemeral_port(const Id& id, uint16_t space);
  void require_no_conflict(const Id& id, uint64_t service_id, bool reuse) const;

  ConnectionManager::ListenObserver observer_;
  std::map<uint64_t, std::vector<Id*>> holders_;
  std::map<uint16_t, int> listeners_;  // by port, over all spaces
  uint32_t first_ephemeral_ = 32768, last_ephemeral_ = 60999;
  uint32_t rover_;
};

}  // namespace runtime::cm
