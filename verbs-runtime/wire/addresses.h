// SPDX-License-Identifier: GPL-2.0-or-later
// The addresses and numbers that packets carry.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace runtime {

constexpr uint32_t kLow24 = 0xffffff;  // QP numbers and PSNs
constexpr uint32_t kMulticastQpn = 0xffffff;
constexpr uint16_t kFirstMulticastLid = 0xc000;
constexpr uint16_t kDefaultPkey = 0xffff;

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

std::string to_text(const Gid& gid);
// The same, but IPv4 is not shown mapped.
std::string ip_text(const Gid& ip);

}  // namespace runtime
