// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/port.h"

#include <endian.h>
#include <netlink/msg.h>
#include <netlink/netlink.h>
#include <netlink/route/addr.h>
#include <sys/epoll.h>

#include <algorithm>

#include "verbs-runtime/device/topology.h"

namespace runtime {

namespace {

constexpr int kLoopbackInterface = 1;

Gid gid_of(int family, const void* address) {
  return family == AF_INET ? Gid::from_ipv4(address) : Gid::from(address);
}

void put_address(nl_msg* message, int attribute, const Gid& ip) {
  nla_put(message, attribute, ip.is_ipv4() ? 4 : 16, ip.is_ipv4() ? ip.ipv4() : ip.raw.data());
}

bool contains(const std::vector<PortAddress>& addresses, const PortAddress& address) {
  return std::find(addresses.begin(), addresses.end(), address) != addresses.end();
}

int find_gid(const std::vector<PortAddress>& table, const Gid& gid) {
  const auto found = std::find_if(table.begin(), table.end(), [&](const PortAddress& entry) {
    return entry.gid == gid && !entry.empty();
  });
  return found == table.end() ? -1 : static_cast<int>(found - table.begin());
}

}  // namespace

Port::Socket Port::connect() {
  Socket socket(nl_socket_alloc(), nl_socket_free);
  const int error = socket ? nl_connect(socket.get(), NETLINK_ROUTE) : -NLE_NOMEM;
  if (error < 0) {
    throw std::runtime_error(std::string("cannot read the machine's addresses (NETLINK_ROUTE): ") +
                             nl_geterror(error));
  }
  nl_socket_disable_auto_ack(socket.get());
  return socket;
}

Port::Port(EventLoop& loop, Device& owner, uint8_t own_number, Link link)
    : device(owner),
      adapter(owner.adapter),
      number(own_number),
      loop_(loop),
      link_(link),
      queries_(connect()),
      notices_(connect()),
      addresses_(adapter.limits.addresses),
      ib_gids_(adapter.limits.addresses) {
  const uint64_t default_gid[2] = {htobe64(0xfe80ULL << 48),
                                   htobe64(adapter.identity.node_guid + kPort)};
  ib_gids_[0].gid = Gid::from(default_gid);
  addresses_[0] = {Gid::loopback(true), kLoopbackInterface};

  nl_socket_add_memberships(notices_.get(), RTNLGRP_IPV4_IFADDR, RTNLGRP_IPV6_IFADDR, 0);
  const int fd = nl_socket_get_fd(notices_.get());
  loop_.watch(fd, EPOLLIN, [this, fd](uint32_t) {
    // The notices only say when to look; an overflow loses nothing.
    char discarded;
    while (recv(fd, &discarded, 1, MSG_DONTWAIT) >= 0 || errno == ENOBUFS) continue;
    refresh();
  });
  refresh();
}

Port::~Port() {
  loop_.forget(nl_socket_get_fd(notices_.get()));
}

std::vector<PortAddress> Port::machine_addresses() {
  nl_cache* cache = nullptr;
  if (rtnl_addr_alloc_cache(queries_.get(), &cache) < 0) return addresses_;
  std::vector<PortAddress> found;
  for (nl_object* entry = nl_cache_get_first(cache); entry; entry = nl_cache_get_next(entry)) {
    auto* address = reinterpret_cast<rtnl_addr*>(entry);
    const int family = rtnl_addr_get_family(address);
    const nl_addr* local = rtnl_addr_get_local(address);
    if (!local || (family != AF_INET && family != AF_INET6)) continue;
    found.push_back(
        {gid_of(family, nl_addr_get_binary_addr(local)), rtnl_addr_get_ifindex(address)});
  }
  nl_cache_free(cache);
  return found;
}

void Port::refresh() {
  const std::vector<PortAddress> before = addresses_;
  const std::vector<PortAddress> current = machine_addresses();
  for (size_t index = 1; index < addresses_.size(); ++index) {
    if (!contains(current, addresses_[index])) addresses_[index] = {};
  }
  for (const PortAddress& address : current) {
    const auto vacant = std::find(addresses_.begin(), addresses_.end(), PortAddress{});
    if (vacant != addresses_.end() && !contains(addresses_, address)) *vacant = address;
  }
  if (addresses_ == before || !is_roce()) return;
  if (device.topology.on_change) device.topology.on_change(*this);
  device.broadcast(kGidChange, number);
}

const Gid* Port::gid(uint32_t index) const {
  return index < gids().size() && !gids()[index].empty() ? &gids()[index].gid : nullptr;
}

int Port::index_of(const Gid& gid) const {
  return find_gid(gids(), gid);
}

bool Port::has_ip(const Gid& ip, int interface) const {
  return interface == 0 ? find_gid(addresses_, ip) >= 0 : contains(addresses_, {ip, interface});
}

Port::Resolution Port::route(const Gid& source, const Gid& destination, int interface) {
  const std::unique_ptr<nl_msg, void (*)(nl_msg*)> request(nlmsg_alloc_simple(RTM_GETROUTE, 0),
                                                           nlmsg_free);
  const std::unique_ptr<nl_cb, void (*)(nl_cb*)> callbacks(nl_cb_alloc(NL_CB_DEFAULT), nl_cb_put);
  if (!request || !callbacks) return {ENOMEM, {}};
  rtmsg header{};
  header.rtm_family = destination.is_ipv4() ? AF_INET : AF_INET6;
  header.rtm_dst_len = destination.is_ipv4() ? 32 : 128;
  header.rtm_src_len = source.is_any() ? 0 : header.rtm_dst_len;
  nlmsg_append(request.get(), &header, sizeof header, NLMSG_ALIGNTO);
  put_address(request.get(), RTA_DST, destination);
  if (!source.is_any()) put_address(request.get(), RTA_SRC, source);
  if (interface != 0) nla_put_u32(request.get(), RTA_OIF, interface);
  if (nl_send_auto(queries_.get(), request.get()) < 0) return {ENOMEM, {}};

  Resolution result{ENETUNREACH, source};
  const auto on_route = [](nl_msg* reply, void* argument) -> int {
    auto& found = *static_cast<Resolution*>(argument);
    nlmsghdr* message = nlmsg_hdr(reply);
    const nlattr* preferred = nlmsg_find_attr(message, sizeof(rtmsg), RTA_PREFSRC);
    found.error = 0;
    if (preferred && found.source.is_any()) {
      found.source =
          gid_of(static_cast<rtmsg*>(nlmsg_data(message))->rtm_family, nla_data(preferred));
    }
    return NL_OK;
  };
  // libnl's own error numbers lose the errno that the event has to carry.
  const auto on_error = [](sockaddr_nl*, nlmsgerr* reply, void* argument) -> int {
    static_cast<Resolution*>(argument)->error = -reply->error;
    return NL_STOP;
  };
  nl_cb_set(callbacks.get(), NL_CB_VALID, NL_CB_CUSTOM, on_route, &result);
  nl_cb_err(callbacks.get(), NL_CB_CUSTOM, on_error, &result);
  nl_recvmsgs(queries_.get(), callbacks.get());
  return result;
}

Port::Resolution Port::resolve(const Gid& source, const Gid& destination, int interface) {
  if (!source.is_any() && source.is_ipv4() != destination.is_ipv4()) return {EINVAL, {}};
  // GID 0 works even where the loopback interface is down, and a bound sender needs no route
  // to a group.
  if (destination == addresses_[0].gid || (destination.is_multicast() && !source.is_any())) {
    return {0, source.is_any() ? destination : source};
  }
  const int own = find_gid(addresses_, destination);
  if (own >= 0 && interface == 0 && destination.is_link_local()) {
    interface = addresses_[own].interface;
  }
  Resolution result = route(source, destination, interface);
  if (result.error != 0) return result;
  if (!has_ip(result.source)) result.error = ENODEV;
  // The route leads off the fabric, where no neighbour ever answers.
  if (own < 0 && !destination.is_multicast()) result.error = ETIMEDOUT;
  return result;
}

Reason Port::why_unresolved(int error, const Gid& source, const Gid& destination) {
  const std::string from = ip_text(source), to = ip_text(destination);
  if (!source.is_any() && source.is_ipv4() != destination.is_ipv4())
    return {"The source {} and the destination {} are of different IP versions", from, to};
  if (error == ETIMEDOUT)
    return {"The destination {} is not an address of this machine, and the fabric reaches no other",
            to};
  if (error == ENODEV) return {"The route to {} has no source address that the port has", to};
  if (source.is_any()) return {"The machine has no route to {}", to};
  return {"The machine has no route from {} to {}", from, to};
}

}  // namespace runtime
