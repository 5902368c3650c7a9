// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/flow_match.h"

#include <endian.h>
#include <net/ethernet.h>
#include <netinet/in.h>

namespace runtime {

namespace {

enum SpecType : uint32_t { kEthernet = 0x20, kIpv4 = 0x30, kTcp = 0x40, kUdp = 0x41 };

// Leaves the member as it is where the frame is too short.
template <class Member>
void read_at(Bytes frame, size_t offset, Member& member) {
  if (offset + sizeof member <= frame.size())
    std::memcpy(&member, frame.data() + offset, sizeof member);
}

// A spec holds a value and a mask of one size, which may be older or newer than ours.
template <class Filter>
void read_filters(Bytes filters, Filter& value, Filter& mask) {
  const size_t size = filters.size() / 2, known = std::min(size, sizeof value);
  require(
      size != 0 && size % sizeof(uint32_t) == 0,
      "A spec's size leaves {} for its val and for its mask, which must be a multiple of 4 above 0",
      Count{size, "byte"});
  require(std::all_of(filters.begin() + size + known, filters.end(),
                      [](uint8_t byte) { return byte == 0; }),
          "A spec's mask has bits set past the {} bytes that the device knows", known);
  std::memcpy(&value, filters.data(), known);
  std::memcpy(&mask, filters.data() + size, known);
}

}  // namespace

FlowMatch::FlowMatch(Bytes specs, uint32_t count) {
  for (ib_uverbs_flow_spec_hdr header{}; count != 0; --count, specs = specs.subspan(header.size)) {
    require(specs.size() >= sizeof header,
            "num_of_specs is larger than the number of specs that follow");
    read_at(specs, 0, header);
    require(header.size >= sizeof header, "A spec's size is {}, less than its header's {} bytes",
            header.size, sizeof header);
    require(header.size <= specs.size(), "A spec's size is {}, and only {} bytes of specs are left",
            header.size, specs.size());
    require_zero(header.reserved, "A spec's reserved member");
    add(header.type, specs.first(header.size).subspan(sizeof header));
  }
  require(specs.empty(), "The flow has {} left after num_of_specs specs",
          Count{specs.size(), "byte"});
}

void FlowMatch::add(uint32_t type, Bytes filters) {
  if (type == kEthernet) {
    read_filters(filters, value_.ethernet, mask_.ethernet);
    return;
  }
  if (type == kIpv4) {
    ib_uverbs_flow_ipv4_filter value{}, mask{};
    read_filters(filters, value, mask);
    require(mask.proto == 0 && mask.tos == 0 && mask.ttl == 0 && mask.flags == 0, EOPNOTSUPP,
            "An IPv4 spec's mask selects proto, tos, ttl or flags, and the device matches only "
            "src_ip and dst_ip");
    value_.ipv4 = {.src_ip = value.src_ip, .dst_ip = value.dst_ip, .proto = value_.ipv4.proto};
    mask_.ipv4 = {.src_ip = mask.src_ip, .dst_ip = mask.dst_ip, .proto = mask_.ipv4.proto};
  } else {
    require(type == kTcp || type == kUdp, EOPNOTSUPP,
            "A spec's type is {x}, and the device has only IBV_FLOW_SPEC_ETH, IBV_FLOW_SPEC_IPV4, "
            "IBV_FLOW_SPEC_TCP and IBV_FLOW_SPEC_UDP",
            type);
    read_filters(filters, value_.ports, mask_.ports);
    value_.ipv4.proto = type == kTcp ? IPPROTO_TCP : IPPROTO_UDP;
    mask_.ipv4.proto = UINT8_MAX;
  }
  value_.ethernet.ether_type = htobe16(ETHERTYPE_IP);
  mask_.ethernet.ether_type = UINT16_MAX;
}

FlowMatch::Headers FlowMatch::headers_of(Bytes frame) {
  Headers headers{};
  read_at(frame, 0, headers.ethernet.dst_mac);
  read_at(frame, 6, headers.ethernet.src_mac);
  read_at(frame, 12, headers.ethernet.ether_type);
  size_t ip = 14;
  if (headers.ethernet.ether_type == htobe16(ETHERTYPE_VLAN)) {
    read_at(frame, 14, headers.ethernet.vlan_tag);
    read_at(frame, 16, headers.ethernet.ether_type);
    ip = 18;
  }
  uint8_t version_and_words = 0;
  read_at(frame, ip, version_and_words);
  read_at(frame, ip + 9, headers.ipv4.proto);
  read_at(frame, ip + 12, headers.ipv4.src_ip);
  read_at(frame, ip + 16, headers.ipv4.dst_ip);
  const size_t ports = ip + 4 * (version_and_words & 0xf);
  read_at(frame, ports, headers.ports.src_port);
  read_at(frame, ports + 2, headers.ports.dst_port);
  return headers;
}

bool FlowMatch::matches(Bytes frame) const {
  const Headers headers = headers_of(frame);
  const auto byte = [](const Headers& of, size_t index) {
    return reinterpret_cast<const uint8_t*>(&of)[index];
  };
  for (size_t index = 0; index < sizeof headers; ++index) {
    if ((byte(headers, index) ^ byte(value_, index)) & byte(mask_, index)) return false;
  }
  return true;
}

}  // namespace runtime
