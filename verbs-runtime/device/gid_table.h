// SPDX-License-Identifier: GPL-2.0-or-later
// The port's GIDs as clients index them. On RoCE each address is there twice, as with hardware:
// for RoCE v2 in the first half, and for v1 in the second.
#pragma once

#include <rdma/ib_user_ioctl_verbs.h>

#include "verbs-runtime/base/error.h"
#include "verbs-runtime/device/port.h"

namespace runtime {

class GidTable {
 public:
  explicit GidTable(const Port& port) : port_(port) {}

  uint32_t size() const { return port_.is_roce() ? 2 * addresses() : addresses(); }
  bool is_roce_v1(uint32_t index) const { return port_.is_roce() && index >= addresses(); }
  ib_uverbs_gid_type type(uint32_t index) const {
    if (!port_.is_roce()) return IB_UVERBS_GID_TYPE_IB;
    return is_roce_v1(index) ? IB_UVERBS_GID_TYPE_ROCE_V1 : IB_UVERBS_GID_TYPE_ROCE_V2;
  }

  // Empty beyond the table.
  PortAddress entry(uint32_t index) const {
    return index < size() ? port_.gids()[index % addresses()] : PortAddress{};
  }
  // `member` is where the program gave the index.
  void require_index(uint32_t index, const char* member) const {
    require(index < size(), "{} is {}, and the port's gid_tbl_len is {}", member, index, size());
  }
  PortAddress require_entry(uint32_t index, const char* member) const {
    require_index(index, member);
    require(!entry(index).empty(), ENODATA, "{} is {}, and that entry of the GID table is empty",
            member, index);
    return entry(index);
  }

 private:
  uint32_t addresses() const { return port_.gids().size(); }

  const Port& port_;
};

}  // namespace runtime
