// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/host_network.h"

#include <netlink/msg.h>
#include <netlink/netlink.h>
#include <netlink/route/addr.h>
#include <sys/epoll.h>

#include <algorithm>
#include <stdexcept>

namespace runtime {

namespace {

Gid gid_of(int family, const void* address) {
  return family == AF_INET ? Gid::from_ipv4(address) : Gid::from(address);
}

void put_address(nl_msg* message, int attribute, const Gid& ip) {
  nla_put(message, attribute, ip.is_ipv4() ? 4 : 16, ip.is_ipv4() ? ip.ipv4() : ip.raw.data());
}

}  // namespace

HostNetwork::Socket HostNetwork::connect() {
  Socket socket(nl_socket_alloc(), nl_socket_free);
  const int error = socket ? nl_connect(socket.get(), NETLINK_ROUTE) : -NLE_NOMEM;
  if (error < 0) {
    throw std::runtime_error(std::string("cannot read the machine's addresses (NETLINK_ROUTE): ") +
                             nl_geterror(error));
  }
  nl_socket_disable_auto_ack(socket.get());
  return socket;
}

HostNetwork::HostNetwork(EventLoop& loop, std::function<void()> on_change)
    : loop_(loop),
      queries_(connect()),
      notices_(connect()),
      addresses_{{Gid::loopback(true), kLoopbackInterface}} {
  nl_socket_add_memberships(notices_.get(), RTNLGRP_IPV4_IFADDR, RTNLGRP_IPV6_IFADDR, 0);
  const int fd = nl_socket_get_fd(notices_.get());
  loop_.watch(fd, EPOLLIN, [this, fd, on_change = std::move(on_change)](uint32_t) {
    // The notices only say when to look; an overflow loses nothing.
    char discarded;
    while (recv(fd, &discarded, 1, MSG_DONTWAIT) >= 0 || errno == ENOBUFS) continue;
    read_addresses();
    on_change();
  });
  read_addresses();
}

HostNetwork::~HostNetwork() {
  loop_.forget(nl_socket_get_fd(notices_.get()));
}

void HostNetwork::read_addresses() {
  nl_cache* cache = nullptr;
  if (rtnl_addr_alloc_cache(queries_.get(), &cache) < 0) return;
  addresses_.resize(1);
  for (nl_object* entry = nl_cache_get_first(cache); entry; entry = nl_cache_get_next(entry)) {
    auto* address = reinterpret_cast<rtnl_addr*>(entry);
    const int family = rtnl_addr_get_family(address);
    const nl_addr* local = rtnl_addr_get_local(address);
    if (!local || (family != AF_INET && family != AF_INET6)) continue;
    const PortAddress found{gid_of(family, nl_addr_get_binary_addr(local)),
                            rtnl_addr_get_ifindex(address)};
    if (!find(found.gid, found.interface)) addresses_.push_back(found);
  }
  nl_cache_free(cache);
}

const PortAddress* HostNetwork::find(const Gid& ip, int interface) const {
  const auto found = std::ranges::find_if(addresses_, [&](const PortAddress& address) {
    return address.gid == ip && (interface == 0 || address.interface == interface);
  });
  return found == addresses_.end() ? nullptr : &*found;
}

HostNetwork::Route HostNetwork::route(const Gid& source, const Gid& destination, int interface) {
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

  Route result{ENETUNREACH, source};
  const auto on_route = [](nl_msg* reply, void* argument) -> int {
    auto& found = *static_cast<Route*>(argument);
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
    static_cast<Route*>(argument)->error = -reply->error;
    return NL_STOP;
  };
  nl_cb_set(callbacks.get(), NL_CB_VALID, NL_CB_CUSTOM, on_route, &result);
  nl_cb_err(callbacks.get(), NL_CB_CUSTOM, on_error, &result);
  nl_recvmsgs(queries_.get(), callbacks.get());
  return result;
}

}  // namespace runtime
