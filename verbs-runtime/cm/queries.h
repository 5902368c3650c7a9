// SPDX-License-Identifier: GPL-2.0-or-later
// An id's addresses and path, in each of the forms that can be asked for.
#pragma once

#include "verbs-runtime/cm/id.h"

namespace runtime::cm {

rdma_ucm_query_route_resp describe_route(const Id& id);
rdma_ucm_query_addr_resp describe_addresses(const Id& id);
// Both addresses as AF_IB.
rdma_ucm_query_addr_resp describe_gids(const Id& id);

}  // namespace runtime::cm
