// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/cm/address.h"

#include <cstring>

namespace runtime::cm {

Address Address::from(const void* bytes, size_t room) {
  Address address;
  std::memcpy(&address.ib.family, bytes, sizeof address.ib.family);
  const size_t size = address.size();
  if (size == 0 || size > room) return {};
  std::memcpy(&address.ib, bytes, size);
  return address;
}

Address Address::wildcard(uint16_t family) {
  Address address;
  address.ib.family = family;
  return address;
}

uint16_t Address::size() const {
  if (family() == AF_INET) return sizeof ipv4;
  if (family() == AF_INET6) return sizeof ipv6;
  return is_ib() ? sizeof ib : 0;
}

Gid Address::host() const {
  if (family() == AF_INET) return Gid::from_ipv4(&ipv4.sin_addr);
  return is_ib() ? Gid::from(ib.gid) : Gid::from(&ipv6.sin6_addr);
}

void Address::set_host(const Gid& host) {
  if (family() == AF_INET) {
    std::memcpy(&ipv4.sin_addr, host.ipv4(), sizeof ipv4.sin_addr);
  } else {
    host.copy_to(is_ib() ? ib.gid : ipv6.sin6_addr.s6_addr);
  }
}

uint16_t Address::port() const {
  return is_ib() ? be64toh(ib.service_id & ib.service_id_mask) : be16toh(ipv4.sin_port);
}

void Address::set_port(uint16_t port) {
  if (is_ib()) {
    ib.service_id = (ib.service_id & ib.service_id_mask) | htobe64(port);
    ib.service_id_mask = UINT64_MAX;
  } else {
    ipv4.sin_port = htobe16(port);
  }
}

uint64_t Address::service_id(uint16_t port_space) const {
  return is_ib() ? be64toh(ib.service_id) : uint64_t{port_space} << 16 | port();
}

bool Address::is_loopback() const {
  return family() == AF_INET ? host().ipv4()[0] == IN_LOOPBACKNET : host() == Gid::loopback(false);
}

bool Address::same_host(const Address& other) const {
  return family() == other.family() && host() == other.host() && scope() == other.scope();
}

std::string to_text(const Address& address) {
  return address.family() == AF_INET ? ip_text(address.host()) : to_text(address.host());
}

}  // namespace runtime::cm
