// Whether the program has sent an RDMA command. One that has not should not pay for the checks.
#pragma once

namespace uverbscheck {

inline bool g_uses_rdma = false;

}  // namespace uverbscheck
