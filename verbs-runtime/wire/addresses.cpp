// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/wire/addresses.h"

#include <arpa/inet.h>
#include <endian.h>
#include <netinet/in.h>

#include <algorithm>
#include <cstring>

namespace runtime {

namespace {

constexpr uint8_t kMappedPrefix[12] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};

}  // namespace

Gid Gid::from(const void* sixteen_bytes) {
  Gid gid;
  std::memcpy(gid.raw.data(), sixteen_bytes, gid.raw.size());
  return gid;
}

Gid Gid::from_ipv4(const void* four_bytes) {
  Gid gid;
  std::memcpy(gid.raw.data(), kMappedPrefix, sizeof kMappedPrefix);
  std::memcpy(gid.raw.data() + sizeof kMappedPrefix, four_bytes, 4);
  return gid;
}

Gid Gid::loopback(bool ipv4) {
  const uint32_t address = htobe32(INADDR_LOOPBACK);
  return ipv4 ? from_ipv4(&address) : from(&in6addr_loopback);
}

void Gid::copy_to(void* sixteen_bytes) const {
  std::memcpy(sixteen_bytes, raw.data(), raw.size());
}

bool Gid::is_ipv4() const {
  return std::memcmp(raw.data(), kMappedPrefix, sizeof kMappedPrefix) == 0;
}

bool Gid::is_any() const {
  return std::all_of(raw.begin() + (is_ipv4() ? 12 : 0), raw.end(),
                     [](uint8_t byte) { return byte == 0; });
}

std::string to_text(const Gid& gid) {
  char text[INET6_ADDRSTRLEN];
  return inet_ntop(AF_INET6, gid.raw.data(), text, sizeof text);
}

std::string ip_text(const Gid& ip) {
  char text[INET_ADDRSTRLEN];
  return ip.is_ipv4() ? inet_ntop(AF_INET, ip.ipv4(), text, sizeof text) : to_text(ip);
}

}  // namespace runtime
