// SPDX-License-Identifier: GPL-2.0-or-later
// One port of a device: its link, and the addresses by which packets find it.
#pragma once

#include <set>

#include "verbs-runtime/base/error.h"
#include "verbs-runtime/device/adapter.h"
#include "verbs-runtime/device/cable.h"
#include "verbs-runtime/device/counters.h"
#include "verbs-runtime/device/host_network.h"

namespace runtime {

class Device;

enum class Link { kRoce, kInfiniband };

constexpr uint16_t kSubnetManagerLid = 1;
constexpr uint32_t kPortMtu = 4096;
constexpr uint32_t kPkeyTableSize = 1;

// The kernel's ib_port_state and ib_port_phys_state, as far as they occur.
enum class PortState : uint8_t { kDown = 1, kActive = 4 };
enum class PhysicalState : uint8_t { kPolling = 2, kDisabled = 3, kLinkUp = 5 };

class Port {
 public:
  Port(Device& owner, uint8_t own_number);
  Port(const Port&) = delete;

  bool is_roce() const { return link_ == Link::kRoce; }
  uint64_t guid() const;
  // Both are 0 on RoCE.
  uint16_t lid() const { return is_roce() ? 0 : position_ + 1; }
  uint16_t sm_lid() const { return is_roce() ? 0 : kSubnetManagerLid; }

  // Its cable is in, and its device works.
  bool is_up() const { return up_; }
  PortState state() const { return up_ ? PortState::kActive : PortState::kDown; }
  PhysicalState physical_state() const;
  // Why it is not up.
  Reason why_down() const;
  // Why a packet that it has sent does not arrive.
  Reason why_lost() const { return {"The cable of {} lost a packet (--inject loss)", name}; }
  static Reason why_overfull() { return Reason("The delayed cable (--inject delay) is full"); }
  // Pulls the cable, or puts it back.
  void set_plugged(bool plugged);
  // Its device has failed, or has been reset.
  void follow_device();

  // Whether its GIDs are its IP addresses. If not, it has one, which is made of its GUID.
  bool has_ip_gids() const { return has_ip_gids_; }
  // As many entries as the limits say. An address keeps its index for as long as the port has it.
  const std::vector<PortAddress>& gids() const { return gids_; }
  // Null for an empty entry or one beyond the table.
  const Gid* gid(uint32_t index) const;
  // -1 if the port does not have it.
  int index_of(const Gid& gid) const;
  // Replaces GID 0 with this one, or with one of its own choice. Refuses one that cannot be.
  void change_gid(const std::optional<Gid>& wanted = std::nullopt);
  // The machine's addresses have changed.
  void follow_host();

  // What rdma_cm knows it by. The fabric's first port also has the machine's other addresses.
  Gid ip() const;
  // The GID by which one of the port's IP addresses is reached.
  Gid gid_of_ip(const Gid& ip) const;

  Device& device;
  const Adapter& adapter;
  const uint8_t number;
  const std::string name;  // the device's, a slash and the number
  Cable cable;
  Counters counters;

 private:
  PortAddress first_entry(const Gid& gid) const;
  Gid guid_gid() const;
  Gid next_gid() const;
  void copy_host_addresses();
  // False if it has not changed.
  bool update_link();
  void announce_gids();

  Link link_;
  uint16_t position_;  // among all the fabric's
  bool has_ip_gids_;
  bool plugged_ = true, up_ = true;
  std::vector<PortAddress> gids_;
  std::set<Gid> replaced_;  // what GID 0 has been, and the machine may still list
};

}  // namespace runtime
