// SPDX-License-Identifier: GPL-2.0-or-later
// The port and its addresses. They follow the machine's, which are read and never changed.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "verbs-runtime/base/event_loop.h"
#include "verbs-runtime/device/limits.h"

struct nl_sock;

namespace runtime {

enum class Link { kRoce, kInfiniband };

// A GID or an IP address; IPv4 is mapped into IPv6.
struct Gid {
  std::array<uint8_t, 16> raw{};

  static Gid from(const void* sixteen_bytes);
  static Gid from_ipv4(const void* four_bytes);
  static Gid loopback(bool ipv4);

  void copy_to(void* sixteen_bytes) const;
  const uint8_t* ipv4() const { return raw.data() + 12; }
  bool is_ipv4() const;
  bool is_any() const;
  bool is_link_local() const { return raw[0] == 0xfe && (raw[1] & 0xc0) == 0x80; }
  bool is_multicast() const { return is_ipv4() ? (raw[12] & 0xf0) == 0xe0 : raw[0] == 0xff; }
  bool operator==(const Gid& other) const { return raw == other.raw; }
  bool operator<(const Gid& other) const { return raw < other.raw; }
};

struct PortAddress {
  Gid gid;
  int interface = 0;

  bool empty() const { return gid == Gid{}; }
  bool operator==(const PortAddress&) const = default;
};

class Port {
 public:
  Port(EventLoop& loop, Link link);
  ~Port();

  bool is_roce() const { return link_ == Link::kRoce; }

  // kGidTableSize entries. An address keeps its index for as long as the machine has it.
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

  std::function<void()> on_change;

 private:
  using Socket = std::unique_ptr<nl_sock, void (*)(nl_sock*)>;
  static Socket connect();
  std::vector<PortAddress> machine_addresses();
  Resolution route(const Gid& source, const Gid& destination, int interface);
  void refresh();

  EventLoop& loop_;
  Link link_;
  Socket queries_, notices_;
  std::vector<PortAddress> addresses_, ib_gids_;
};

}  // namespace runtime
