// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "verbs-runtime/cm/abi.h"
#include "verbs-runtime/device/port.h"

namespace runtime::cm {

// A socket address of any family that rdma_cm knows, byte for byte as its owner gave it.
union Address {
  SockaddrIb ib{};  // the largest
  sockaddr_in ipv4;
  sockaddr_in6 ipv6;

  // Of no family if the family is unknown or needs more than `room` bytes.
  static Address from(const void* bytes, size_t room);
  static Address wildcard(uint16_t family);

  uint16_t family() const { return ib.family; }
  bool is_ib() const { return family() == AF_IB; }
  // Zero for no family.
  uint16_t size() const;

  // The IP address or the GID.
  Gid host() const;
  void set_host(const Gid& host);
  uint16_t port() const;
  void set_port(uint16_t port);
  uint64_t service_id(uint16_t port_space) const;
  // The interface of a link-local IPv6 address, otherwise zero.
  uint32_t scope() const { return is_link_local() ? ipv6.sin6_scope_id : 0; }

  bool is_link_local() const { return family() == AF_INET6 && host().is_link_local(); }
  bool is_loopback() const;
  // Linux counts IP loopback addresses in. Here they are the port's, and bind like any other.
  bool is_wildcard() const { return host().is_any() || (is_ib() && is_loopback()); }
  bool same_host(const Address& other) const;
};

// The host alone.
std::string to_text(const Address& address);

}  // namespace runtime::cm
