// SPDX-License-Identifier: GPL-2.0-or-later
// The machine's IP addresses and routes, which are read and never changed.
#pragma once

#include <memory>
#include <vector>

#include "verbs-runtime/base/event_loop.h"
#include "verbs-runtime/wire/addresses.h"

struct nl_sock;

namespace runtime {

constexpr int kLoopbackInterface = 1;

struct PortAddress {
  Gid gid;
  int interface = 0;

  bool empty() const { return gid == Gid{}; }
  bool operator==(const PortAddress&) const = default;
};

class HostNetwork {
 public:
  HostNetwork(EventLoop& loop, std::function<void()> on_change);
  HostNetwork(const HostNetwork&) = delete;
  ~HostNetwork();

  // 127.0.0.1 comes first, even where the loopback interface is down.
  const std::vector<PortAddress>& addresses() const { return addresses_; }
  // On that interface, or on any for zero. Null if the machine does not list it.
  const PortAddress* find(const Gid& ip, int interface = 0) const;

  struct Route {
    int error = 0;
    Gid source;
  };
  // `source` may be the wildcard.
  Route route(const Gid& source, const Gid& destination, int interface);

 private:
  using Socket = std::unique_ptr<nl_sock, void (*)(nl_sock*)>;
  static Socket connect();
  void read_addresses();

  EventLoop& loop_;
  Socket queries_, notices_;
  std::vector<PortAddress> addresses_;
};

}  // namespace runtime
