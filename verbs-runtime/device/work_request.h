// SPDX-License-Identifier: GPL-2.0-or-later
// One send queue entry, taken apart.
#pragma once

#include "verbs-runtime/device/keys.h"

namespace runtime {

struct WorkRequest {
  mlx4::Opcode opcode = mlx4::Opcode::kNop;
  bool signalled = false, solicited = false;
  uint32_t immediate = 0;  // or the key to invalidate
  uint64_t remote_address = 0;
  uint32_t remote_key = 0;
  uint64_t swap_or_add = 0, compare = 0;
  mlx4::BindSegment bind{};
  mlx4::DatagramSegment datagram{};
  // What is sent, or where the answer goes. Inline data points into the entry.
  Spans data;
  uint32_t length = 0;

  bool is_atomic() const {
    return opcode == mlx4::Opcode::kCompareSwap || opcode == mlx4::Opcode::kFetchAdd;
  }
  bool is_write() const {
    return opcode == mlx4::Opcode::kWrite || opcode == mlx4::Opcode::kWriteImmediate;
  }
  bool has_answer() const { return opcode == mlx4::Opcode::kRead || is_atomic(); }
  bool has_immediate() const {
    return opcode == mlx4::Opcode::kSendImmediate || opcode == mlx4::Opcode::kWriteImmediate;
  }
};

// Checks the entry's shape, and its local keys.
mlx4::Status parse_work_request(Bytes entry, ib_uverbs_qp_type type, const Keys& keys, KeyUser user,
                                WorkRequest& request);

}  // namespace runtime
