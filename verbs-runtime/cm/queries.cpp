// SPDX-License-Identifier: GPL-2.0-or-later
// Follows ucma_query_route(), ucma_query_addr() and ucma_query_gid() in Linux's ucma.c.
#include "verbs-runtime/cm/queries.h"

namespace runtime::cm {

namespace {

// Indices come from NETLINK_RDMA. Without one, the library finds the device by its GUID.
constexpr uint32_t kNoDeviceIndex = UINT32_MAX;

template <class Response>
Response describe_device(const Id& id) {
  Response response{};
  if (!id.port) return response;
  response.node_guid = htobe64(id.port->device.guid);
  response.port_num = id.port->number;
  response.ibdev_index = kNoDeviceIndex;
  return response;
}

uint16_t pkey_of(const Id& id) {
  return id.port ? htobe16(kDefaultPkey) : 0;
}

rdma_ucm_query_addr_resp describe(const Id& id, const Address& source, const Address& destination) {
  auto response = describe_device<rdma_ucm_query_addr_resp>(id);
  response.pkey = pkey_of(id);
  response.src_size = source.size();
  response.dst_size = destination.size();
  std::memcpy(&response.src_addr, &source, source.size());
  std::memcpy(&response.dst_addr, &destination, destination.size());
  return response;
}

Address as_ib(const Id& id, const Address& address, const Gid& gid) {
  if (address.is_ib()) return address;
  Address converted = Address::wildcard(AF_IB);
  converted.ib.pkey = pkey_of(id);
  converted.ib.service_id = htobe64(address.service_id(id.port_space));
  converted.set_host(gid);
  return converted;
}

}  // namespace

rdma_ucm_query_route_resp describe_route(const Id& id) {
  auto response = describe_device<rdma_ucm_query_route_resp>(id);
  std::memcpy(&response.src_addr, &id.source.ipv6, sizeof response.src_addr);
  std::memcpy(&response.dst_addr, &id.destination.ipv6, sizeof response.dst_addr);
  ib_user_path_rec& record = response.ib_route[0];
  if (id.path) {
    response.num_paths = 1;
    record = id.path->unpacked();
  } else {
    id.source_gid.copy_to(record.sgid);
    id.destination_gid.copy_to(record.dgid);
    record.pkey = pkey_of(id);
  }
  return response;
}

rdma_ucm_query_addr_resp describe_addresses(const Id& id) {
  return describe(id, id.source, id.destination);
}

rdma_ucm_query_addr_resp describe_gids(const Id& id) {
  return describe(id, as_ib(id, id.source, id.source_gid),
                  as_ib(id, id.destination, id.destination_gid));
}

}  // namespace runtime::cm
