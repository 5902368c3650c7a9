// erdma's driver data. Its uapi header came with Linux 6.0.
#pragma once

#include <cstdint>

namespace erdma {

constexpr uint32_t kDriverId = 19;

// For a CQ and for a QP.
struct CreateQueue {
  uint64_t db_record_va;
  uint64_t qbuf_va;
  uint32_t qbuf_len;
  uint32_t rsvd0;
};

constexpr unsigned kContextResponseSize = 40, kCqResponseSize = 8, kQpResponseSize = 16;

}  // namespace erdma
