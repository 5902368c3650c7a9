// What --track-origins=yes says of an undefined byte that came by RDMA.
#pragma once

#include "vg-uverbs/base/valgrind_api.h"

namespace uverbscheck {

// Memcheck's tag for bytes from that process that arrived in the MR with that lkey, or 0.
UInt origin_of_arrival(UInt process, UInt lkey);

}  // namespace uverbscheck
