// SPDX-License-Identifier: GPL-2.0-or-later
// Follows cma_format_hdr() and cma_ib_req_handler() in Linux's cma.c.
#include "verbs-runtime/cm/request.h"

#include "verbs-runtime/cm/channel.h"

namespace runtime::cm {

namespace {

// InfiniBand Architecture Specification, annex A11. An IPv4 address fills the last four bytes.
struct IpHeader {
  uint8_t version;
  uint8_t ip_version;  // in the upper half
  uint16_t source_port;
  Gid source, destination;

  static IpHeader from(const uint8_t* bytes) {
    IpHeader header;
    std::memcpy(&header, bytes, sizeof header);
    return header;
  }
  uint16_t family() const {
    if (ip_version >> 4 == 4) return AF_INET;
    return ip_version >> 4 == 6 ? AF_INET6 : AF_UNSPEC;
  }
  Address address(const Gid& host, uint16_t port) const {
    Address address = Address::wildcard(family());
    address.set_host(host);
    address.set_port(port);
    return address;
  }
};
static_assert(sizeof(IpHeader) == 36);

Gid header_field(const Address& address) {
  Gid field = address.host();
  if (address.family() == AF_INET) field.raw[10] = field.raw[11] = 0;
  return field;
}

size_t header_size(const Id& id) {
  return id.source.is_ib() ? 0 : sizeof(IpHeader);
}

Address ib_address(const Path& path, const Gid& gid) {
  Address address = Address::wildcard(AF_IB);
  address.ib.pkey = path.pkey;
  address.ib.flowinfo = htobe32(path.flow_label());
  address.set_host(gid);
  return address;
}

bool listens(const Id* id) {
  return id->stage == Stage::kListening;
}

}  // namespace

Request::Request(const Id& sender, const Path& path, Port& target, Bytes private_data)
    : sender_(sender),
      path_(path),
      target_(target),
      service_id_(sender.destination.service_id(sender.port_space)),
      size_(sender.is_datagram() ? kSidrRequestData : kRequestData) {
  require(header_size(sender) + private_data.size() <= size_,
          "private_data_len is {}, and {} holds at most {} bytes", private_data.size(),
          sender.is_datagram() ? "a datagram id's request" : "a connection request",
          size_ - header_size(sender));
  std::copy(private_data.begin(), private_data.end(), data_.begin() + header_size(sender));
  if (sender.source.is_ib()) {
    data_[0] = 0;  // Linux writes the header's version even here
    return;
  }
  const Address& callee = sender.destination.is_wildcard() ? sender.source : sender.destination;
  const uint8_t ip_version = sender.source.family() == AF_INET ? 0x40 : 0x60;
  const IpHeader header{0, ip_version, htobe16(sender.source.port()), header_field(sender.source),
                        header_field(callee)};
  std::memcpy(data_.data(), &header, sizeof header);
}

bool Request::service_exists() const {
  const auto holders = sender_.registry.services.holders(service_id_);
  return std::any_of(holders.begin(), holders.end(), listens);
}

uint8_t Request::receiver_qp_type() const {
  return sender_.qp_type == IB_UVERBS_QPT_XRC_INI ? uint8_t{IB_UVERBS_QPT_XRC_TGT}
                                                  : sender_.qp_type;
}

bool Request::is_for(const Id& listener) const {
  if (listener.qp_type != 0 && listener.qp_type != receiver_qp_type()) return false;
  const Address& bound = listener.source;
  if (bound.is_ib()) return !listener.port || listener.port == &target_;
  const IpHeader header = IpHeader::from(data_.data());
  if (header.family() == AF_UNSPEC) return false;
  if (bound.is_wildcard()) return !listener.family_only() || bound.family() == header.family();
  return bound.family() == header.family() && header_field(bound) == header.destination;
}

Id* Request::find_listener() const {
  for (Id* holder : sender_.registry.services.holders(service_id_)) {
    if (listens(holder) && is_for(*holder)) return holder;
  }
  return nullptr;
}

Reason Request::why_no_listener() const {
  const uint16_t port = sender_.destination.port();
  const auto holders = sender_.registry.services.holders(service_id_);
  const auto listener = std::ranges::find_if(holders, listens);
  if (listener == holders.end()) {
    if (holders.empty())
      return {"Nothing listens on port {} of this port space in this uverbs-run", port};
    return {"Port {} is bound, but rdma_listen has not been called on it", port};
  }
  const Id& first = **listener;
  if (first.qp_type != 0 && first.qp_type != receiver_qp_type())
    return {"The listener on port {} has qp_type {}, and the request needs {}", port, first.qp_type,
            receiver_qp_type()};
  if (first.source.is_wildcard()) {
    return {
        "The listener on port {} takes only the address family of {}, and the request is for {}",
        port, first.source, sender_.destination};
  }
  return {"The listener on port {} is bound to {}, and the request is for {}", port, first.source,
          sender_.destination};
}

Id* Request::create_receiver(Id& listener) const {
  if (listener.backlog == 0 || listener.registry.id_count == kMaxCmIds) return nullptr;
  Id& id = listener.channel->create(listener.port_space, receiver_qp_type());
  --listener.backlog;
  Path path = path_.reversed();
  path.service_id = htobe64(service_id_);
  if (listener.source.is_ib()) {
    id.source = ib_address(path, path.source);
    id.source.ib.service_id = path.service_id;
    id.source.ib.service_id_mask = UINT64_MAX;
    id.destination =
        id.is_datagram() ? Address::wildcard(AF_IB) : ib_address(path, path.destination);
  } else {
    const IpHeader header = IpHeader::from(data_.data());
    id.source = header.address(header.destination, static_cast<uint16_t>(service_id_));
    id.destination = header.address(header.source, be16toh(header.source_port));
  }
  id.port = &target_;
  id.source_gid = path.source;
  id.destination_gid = path.destination;
  if (!id.is_datagram()) id.path = path;
  id.stage = Stage::kConnecting;
  return &id;
}

Bytes Request::private_data(const Id& receiver) const {
  return Bytes(data_).first(size_).subspan(header_size(receiver));
}

}  // namespace runtime::cm
