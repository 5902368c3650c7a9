// SPDX-License-Identifier: GPL-2.0-or-later
// The specs of a flow, and whether an Ethernet frame meets them.
#pragma once

#include <rdma/ib_user_verbs.h>

#include "verbs-runtime/base/memory.h"

namespace runtime {

class FlowMatch {
 public:
  // Refuses specs that are malformed, or that name headers which the device does not match.
  FlowMatch(Bytes specs, uint32_t count);

  bool matches(Bytes frame) const;

 private:
  struct Headers {
    ib_uverbs_flow_eth_filter ethernet;
    ib_uverbs_flow_ipv4_filter ipv4;
    ib_uverbs_flow_tcp_udp_filter ports;
  };

  static Headers headers_of(Bytes frame);
  void add(uint32_t type, Bytes filters);

  Headers value_{}, mask_{};
};

}  // namespace runtime
