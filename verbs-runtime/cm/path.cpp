// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/cm/path.h"

#include "verbs-runtime/device/topology.h"

namespace runtime::cm {

namespace {

constexpr uint8_t kReversible = 0x80;
constexpr uint8_t kExactly = 2 << 6;
constexpr uint8_t kMtu4096 = 5;
constexpr uint8_t kRate40Gbps = 7;
constexpr uint8_t kDefaultLifetime = 16;
constexpr uint8_t kDefaultHopLimit = 64;
static_assert(128 << kMtu4096 == kPortMtu);

}  // namespace

Path Path::between(const Port& port, const Gid& source, const Gid& destination) {
  Path path;
  path.source = source;
  path.destination = destination;
  path.reversible_and_count = kReversible;
  path.pkey = htobe16(kDefaultPkey);
  path.selected_mtu = kExactly | kMtu4096;
  path.selected_rate = kExactly | (port.is_roce() ? 0 : kRate40Gbps);
  path.set_lifetime(kDefaultLifetime);
  if (port.is_roce()) {
    path.flow_label_and_hop_limit = htobe32(kDefaultHopLimit);
  } else {
    const Port* const far_end = port.device.topology.port_with_gid(destination);
    path.source_lid = htobe16(port.lid());
    path.destination_lid = htobe16(far_end ? far_end->lid() : 0);
  }
  return path;
}

void Path::set_flow_label(uint32_t label) {
  flow_label_and_hop_limit = htobe32((label & 0xfffff) << 8 | hop_limit());
}

void Path::set_lifetime(uint8_t lifetime) {
  selected_lifetime = kExactly | (lifetime & 0x3f);
}

Port* Path::end(const Port& start) const {
  const Topology& topology = start.device.topology;
  return needs_grh(start) ? topology.port_with_gid(destination)
                          : topology.port_with_lid(be16toh(destination_lid));
}

Reason Path::why_astray(const Port& start) const {
  const Topology& topology = start.device.topology;
  if (needs_grh(start))
    return {"The path has {} at one end, and {}", destination, topology.no_such_gid()};
  return {"The path leads to LID {}, and {}", be16toh(destination_lid), topology.lids_in_use()};
}

Path Path::reversed() const {
  Path path = *this;
  std::swap(path.source, path.destination);
  std::swap(path.source_lid, path.destination_lid);
  return path;
}

ib_user_path_rec Path::unpacked() const {
  ib_user_path_rec record{};
  destination.copy_to(record.dgid);
  source.copy_to(record.sgid);
  record.dlid = destination_lid;
  record.slid = source_lid;
  record.raw_traffic = be32toh(flow_label_and_hop_limit) >> 31;
  record.flow_label = htobe32(flow_label());
  record.reversible = reversible_and_count >> 7;
  record.mtu = mtu();
  record.pkey = pkey;
  record.hop_limit = hop_limit();
  record.traffic_class = traffic_class;
  record.numb_path = reversible_and_count & ~kReversible;
  record.sl = sl();
  record.mtu_selector = selected_mtu >> 6;
  record.rate_selector = selected_rate >> 6;
  record.rate = rate();
  record.packet_life_time_selector = selected_lifetime >> 6;
  record.packet_life_time = lifetime();
  record.preference = preference;
  return record;
}

ib_uverbs_ah_attr Path::address_vector(const Port& port) const {
  ib_uverbs_ah_attr vector{};
  vector.dlid = port.is_roce() ? 0 : be16toh(destination_lid);
  vector.sl = sl();
  vector.static_rate = rate();
  vector.port_num = port.number;
  if (!needs_grh(port)) return vector;
  const int index = port.index_of(source);
  require(index >= 0, ENODEV, "The port does not have the path's source GID, {}", source);
  vector.is_global = 1;
  destination.copy_to(vector.grh.dgid);
  vector.grh.flow_label = flow_label();
  vector.grh.sgid_index = index;
  vector.grh.hop_limit = hop_limit();
  vector.grh.traffic_class = traffic_class;
  return vector;
}

}  // namespace runtime::cm
