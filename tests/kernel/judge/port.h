// The port under test. RDMA_GID_INDEX, RDMA_IP and RDMA_IPV6 in the environment give its addresses
// (0, 127.0.0.1 and ::1). To link tests/support/verbs.cpp for them would bring its warm-up, which
// connects QPs in a way that iWARP refuses.
#pragma once

#include <arpa/inet.h>

#include <cstdint>
#include <cstdlib>

namespace judge {

inline const char* setting(const char* name, const char* fallback) {
  const char* value = getenv(name);
  return value ? value : fallback;
}

inline uint8_t gid_index() {
  return atoi(setting("RDMA_GID_INDEX", "0"));
}

inline const char* port_ipv4() {
  return setting("RDMA_IP", "127.0.0.1");
}

inline const char* port_ipv6() {
  return setting("RDMA_IPV6", "::1");
}

}  // namespace judge
