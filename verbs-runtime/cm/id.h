// SPDX-License-Identifier: GPL-2.0-or-later
// An rdma_cm identifier, and what all of them share.
#pragma once

#include <optional>
#include <random>

#include "verbs-runtime/base/numbered.h"
#include "verbs-runtime/cm/address.h"
#include "verbs-runtime/cm/connection.h"
#include "verbs-runtime/cm/path.h"
#include "verbs-runtime/cm/services.h"
#include "verbs-runtime/device/topology.h"

namespace runtime {

constexpr uint32_t kMaxCmIds = 65536;

struct ConnectionManager::State {
  FileTable& files;
  Fabric& fabric;
  Topology& topology;
  cm::Services services;
  Numbered<cm::Id> ids{0, INT32_MAX, "rdma_cm ids"};
  uint32_t id_count = 0;
  Numbered<cm::Id> memberships{0, kMaxCmIds, "multicast memberships"};
  // A QP can be the far end of one connection at a time.
  std::map<uint32_t, cm::Connection*> by_remote_qpn{};
  std::minstd_rand random{static_cast<uint32_t>(now())};
  cm::Lanes lanes{};
};

}  // namespace runtime

namespace runtime::cm {

class Channel;
using Registry = ConnectionManager::State;

// enum rdma_cm_state, less the queries: those finish within their command.
enum class Stage {
  kIdle,
  kBound,
  kAddressResolved,
  kRouteResolved,
  kListening,
  kConnecting,
  kDisconnected,
  kRemoved
};

struct Membership {
  uint64_t uid;
  bool has_failed = false;
  uint32_t events_reported = 0;
};

struct Id {
  Id(Channel& owner, uint16_t space, uint8_t type);
  Id(const Id&) = delete;
  ~Id();

  // Nobody hears of an id that has no uid, as a new connection has none until it is accepted.
  void report(Event event);
  void report(const Failure& failure);
  // Tells whoever wants reasons, and posts nothing.
  void explain(const Failure& failure) const;
  // Gives up its connection and its port. It can then only be destroyed.
  void close();
  // Refuses with ENXIO after that.
  void require_open() const;

  bool is_datagram() const { return qp_type == IB_UVERBS_QPT_UD; }
  bool family_only() const { return afonly.value_or(afonly_by_default); }
  // Its port space's Q_Key becomes the id's.
  uint32_t use_default_qkey();

  Registry& registry;
  Channel* channel;
  const uint16_t port_space;
  const uint8_t qp_type;
  const uint32_t starting_psn;
  uint32_t number = 0;
  uint64_t uid = 0;
  uint32_t events_reported = 0;

  Stage stage = Stage::kIdle;
  Address source, destination;
  uint64_t bound_service = 0;
  Port* port = nullptr;  // none until it has an address that is not the wildcard
  Gid source_gid, destination_gid;
  std::optional<Path> path;
  uint32_t backlog = 0;  // requests that a listener's channel still has room for
  uint32_t qkey = 0;

  bool reuse_address = false;
  std::optional<bool> afonly;
  bool afonly_by_default = false;
  uint8_t type_of_service = 0;
  std::optional<uint8_t> ack_timeout;

  std::map<uint32_t, Membership> memberships;  // by number
  Connection connection{*this};
};

}  // namespace runtime::cm
