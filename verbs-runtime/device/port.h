// SPDX-License-Identifier: GPL-2.0-or-later
// The port and its addresses. They follow the machine's, which are read and never changed.
#pragma once

#include <memory>
#include <vector>

#include "verbs-runtime/base/error.h"
#include "verbs-runtime/base/event_loop.h"
#include "verbs-runtime/device/adapter.h"
#include "verbs-runtime/device/cable.h"
#include "verbs-runtime/device/counters.h"
#include "verbs-runtime/wire/addresses.h"

struct nl_sock;

namespace runtime {

class Device;

enum class Link { kRoce, kInfiniband };

constexpr uint8_t kPort = 1;
constexpr uint16_t kLid = 1;
constexpr uint32_t kPortMtu = 4096;
constexpr uint32_t kPkeyTableSize = 1;

inline void require_port(uint64_t number, const char* member) {
  require(number == kPort, "{} is {}, and the device's only port is {}", member, number, kPort);
}

struct PortAddress {
  Gid gid;
  int interface = 0;

  bool empty() const { return gid == Gid{}; }
  bool operator==(const PortAddress&) const = default;
};

class Port {
 public:
  Port(EventLoop& loop, Device& owner, uint8_t own_number, Link link);
  ~Port();

  bool is_roce() const { return link_ == Link::kRoce; }
  // 0 on RoCE.
  uint16_t lid() const { return is_roce() ? 0 : kLid; }
  bool is_up() const { return up_; }

  // As many entries as the limits say. An address keeps its index for as long as the machine has
  // it.
  const std::vector<PortAddress>& gids() const { return is_roce() ? addresses_ : ib_gids_; }
  // Null for an empty entry or one beyond the table.
  const Gid* gid(uint32_t index) const;
  // -1 if the port does not have it.
  int index_of(const Gid& gid) const;

  // On that interface, or on any for zero.
  bool has_ip(const Gid& ip, int interface = 0) const;
  // The GID by which one of the port's IP addresses is reached.
  Gid gid_of_ip(const Gid& ip) const { return is_roce() ? ip : ib_gids_[0].gid; }

  struct Resolution {
    int error = 0;
    Gid source;
  };
  // Asks the machine's routes how to reach `destination`. `source` may be the wildcard.
  Resolution resolve(const Gid& source, const Gid& destination, int interface = 0);

  // Why resolve() gave this error.
  static Reason why_unresolved(int error, const Gid& source, const Gid& destination);

  Device& device;
  const Adapter& adapter;
  const uint8_t number;
  Cable cable;
  Counters counters;

 private:
  using Socket = std::unique_ptr<nl_sock, void (*)(nl_sock*)>;
  static Socket connect();
  std::vector<PortAddress> machine_addresses();
  Resolution route(const Gid& source, const Gid& destination, int interface);
  void refresh();

  EventLoop& loop_;
  Link link_;
  bool up_ = true;
  Socket queries_, notices_;
  std::vector<PortAddress> addresses_, ib_gids_;
};

}  // namespace runtime
