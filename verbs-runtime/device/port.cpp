// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/port.h"

#include <endian.h>

#include <algorithm>

#include "verbs-runtime/device/topology.h"

namespace runtime {

namespace {

constexpr uint64_t kLinkLocalPrefix = 0xfe80ULL << 48;

Gid link_local(uint64_t interface_id) {
  const uint64_t halves[2] = {htobe64(kLinkLocalPrefix), htobe64(interface_id)};
  return Gid::from(halves);
}

bool has_link_local_prefix(const Gid& gid) {
  return std::memcmp(gid.raw.data(), link_local(0).raw.data(), sizeof kLinkLocalPrefix) == 0;
}

// libibverbs makes an AH from an IP-based GID only if an interface of the machine has that address,
// and we cannot add any. So several RoCE ports have link-local GIDs, which need no neighbour.
bool can_have_ip_gids(const Topology::Shape& shape) {
  return shape.link == Link::kRoce && shape.has_one_port();
}

}  // namespace

Port::Port(Device& owner, uint8_t own_number)
    : device(owner),
      adapter(owner.adapter),
      number(own_number),
      name(owner.name + "/" + std::to_string(number)),
      link_(owner.topology.shape.link),
      position_(owner.index * owner.topology.shape.ports + number - 1),
      has_ip_gids_(can_have_ip_gids(owner.topology.shape)),
      gids_(adapter.limits.addresses) {
  gids_[0] = first_entry(has_ip_gids_ ? ip() : guid_gid());
  copy_host_addresses();
}

uint64_t Port::guid() const {
  return device.guid + number;
}

PhysicalState Port::physical_state() const {
  if (up_) return PhysicalState::kLinkUp;
  return is_roce() || device.has_failed() ? PhysicalState::kDisabled : PhysicalState::kPolling;
}

Reason Port::why_down() const {
  return device.has_failed() ? device.why_failed() : Reason("The port {} is down", name);
}

bool Port::update_link() {
  const bool up = plugged_ && !device.has_failed();
  if (std::exchange(up_, up) == up) return false;
  if (!up) counters.count_link_downed();
  return true;
}

void Port::set_plugged(bool plugged) {
  plugged_ = plugged;
  if (!update_link()) return;
  device.topology.note_change(*this);
  device.broadcast(up_ ? kPortActive : kPortError, number);
  if (up_) return;
  for (DeviceUser* user : device.users) user->lose_link(*this);
}

void Port::follow_device() {
  update_link();
  device.topology.note_change(*this);
}

const Gid* Port::gid(uint32_t index) const {
  return index < gids_.size() && !gids_[index].empty() ? &gids_[index].gid : nullptr;
}

int Port::index_of(const Gid& gid) const {
  const auto found = std::ranges::find(gids_, gid, &PortAddress::gid);
  return found == gids_.end() || found->empty() ? -1 : static_cast<int>(found - gids_.begin());
}

Gid Port::ip() const {
  const uint8_t address[] = {127, 1, static_cast<uint8_t>(device.index), number};
  return position_ == 0 ? Gid::loopback(true) : Gid::from_ipv4(address);
}

Gid Port::gid_of_ip(const Gid& ip) const {
  return (is_roce() && ip.is_multicast()) || (has_ip_gids_ && index_of(ip) >= 0) ? ip
                                                                                 : gids_[0].gid;
}

PortAddress Port::first_entry(const Gid& gid) const {
  if (!is_roce()) return {gid};
  const PortAddress* listed = has_ip_gids_ ? device.topology.host.find(gid) : nullptr;
  return {gid, listed ? listed->interface : kLoopbackInterface};
}

// On RoCE, the modified EUI-64 of a MAC address that has the GUID's outer bytes.
Gid Port::guid_gid() const {
  constexpr uint64_t kMiddle = 0xffffULL << 24, kFiller = 0xfffeULL << 24, kUniversal = 2ULL << 56;
  return link_local(is_roce() ? ((guid() & ~kMiddle) | kFiller) ^ kUniversal : guid());
}

// Another of the machine's addresses if there is one, since only those serve for AHs.
Gid Port::next_gid() const {
  Gid next = gids_[0].gid;
  if (has_ip_gids_) {
    for (const PortAddress& address : device.topology.host.addresses()) {
      if (address.gid.is_ipv4() && address.gid != next) return address.gid;
    }
  }
  // The last two bytes tell the ports apart, so it is the one before them that counts up.
  constexpr size_t kCounter = 13;
  ++next.raw[kCounter];
  return next;
}

void Port::change_gid(const std::optional<Gid>& wanted) {
  const Gid gid = wanted.value_or(next_gid());
  require(!gid.is_any() && !gid.is_multicast(), "{} is not a unicast GID", gid);
  require(!is_roce() || has_ip_gids_ || has_link_local_prefix(gid),
          "{} is not in fe80::/64, as the GIDs of several RoCE ports must be", gid);
  if (const Port* holder = device.topology.port_with_gid(gid))
    require(holder == this && gid != gids_[0].gid, "{} has the GID {} already", holder->name, gid);
  const Gid old = std::exchange(gids_[0], first_entry(gid)).gid;
  replaced_.insert(old);
  replaced_.erase(gid);
  copy_host_addresses();
  announce_gids();
  for (DeviceUser* user : device.users) user->lose_gid(*this, old);
}

void Port::copy_host_addresses() {
  if (!has_ip_gids_) return;
  const HostNetwork& host = device.topology.host;
  for (PortAddress& entry : std::span(gids_).subspan(1)) {
    if (replaced_.contains(entry.gid) || !host.find(entry.gid, entry.interface)) entry = {};
  }
  for (const PortAddress& address : host.addresses()) {
    if (replaced_.contains(address.gid) || std::ranges::count(gids_, address) != 0) continue;
    const auto vacant = std::ranges::find(gids_, PortAddress{});
    if (vacant != gids_.end()) *vacant = address;
  }
}

void Port::follow_host() {
  const std::vector<PortAddress> before = gids_;
  copy_host_addresses();
  if (gids_ != before) announce_gids();
}

void Port::announce_gids() {
  device.topology.note_change(*this);
  device.broadcast(kGidChange, number);
}

}  // namespace runtime
