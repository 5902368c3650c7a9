// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "verbs-runtime/cm/abi.h"
#include "verbs-runtime/device/port.h"

namespace runtime::cm {

// A path record as a subnet administrator sends it, in network order.
struct Path {
  uint64_t service_id = 0;
  Gid destination, source;
  uint16_t destination_lid = 0, source_lid = 0;
  uint32_t flow_label_and_hop_limit = 0;
  uint8_t traffic_class = 0;
  uint8_t reversible_and_count = 0;
  uint16_t pkey = 0;
  uint16_t qos_class_and_sl = 0;
  // Two bits of selector above six of value.
  uint8_t selected_mtu = 0, selected_rate = 0, selected_lifetime = 0;
  uint8_t preference = 0;
  uint8_t reserved[6] = {};

  // The one path that the fabric has from a GID of `port` to another.
  static Path between(const Port& port, const Gid& source, const Gid& destination);

  uint32_t flow_label() const { return be32toh(flow_label_and_hop_limit) >> 8 & 0xfffff; }
  uint8_t hop_limit() const { return be32toh(flow_label_and_hop_limit); }
  uint8_t sl() const { return be16toh(qos_class_and_sl) & 0xf; }
  uint8_t mtu() const { return selected_mtu & 0x3f; }
  uint8_t rate() const { return selected_rate & 0x3f; }
  uint8_t lifetime() const { return selected_lifetime & 0x3f; }
  void set_flow_label(uint32_t label);
  void set_lifetime(uint8_t lifetime);

  // In each, `start` is the port that the path leaves.
  bool needs_grh(const Port& start) const { return start.is_roce() || hop_limit() != 0; }
  // Null if it leads nowhere.
  Port* end(const Port& start) const;
  Reason why_astray(const Port& start) const;

  Path reversed() const;
  ib_user_path_rec unpacked() const;
  // Refuses with ENODEV if the port has lost the source GID.
  ib_uverbs_ah_attr address_vector(const Port& port) const;
};
static_assert(sizeof(Path) == sizeof(ib_path_rec_data::path_rec));

}  // namespace runtime::cm
