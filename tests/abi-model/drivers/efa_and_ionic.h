// What Linux 7.3's efa-abi.h and ionic-abi.h have and Debian 12's headers lack.
#pragma once

#include <cstdint>

namespace efa {

struct ContextRequest {
  uint32_t supported_caps;
  uint8_t reserved_20[4];
};

struct QpRequest {
  uint32_t comp_mask, rq_ring_size, sq_ring_size, driver_qp_type;
  uint16_t flags;
  uint8_t sl, reserved_98[5];
};

}  // namespace efa

namespace ionic {

constexpr uint32_t kDriverId = 21;

struct ContextRequest {
  uint32_t rsvd[2];
};

struct ContextResponse {
  uint32_t rsvd, page_shift;
  uint64_t dbell_offset;
  uint16_t version;
  uint8_t qp_opcodes, admin_opcodes, sq_qtype, rq_qtype, cq_qtype, admin_qtype;
  uint8_t max_stride, max_spec, udma_count, expdb_mask, expdb_qtypes, rsvd2[3];
  uint64_t phc_offset;
};

struct Queue {
  uint64_t addr;
  uint32_t size;
  uint16_t mask;
  uint8_t depth_log2, stride_log2;
};

struct CqRequest {
  Queue cq[2];
  uint8_t udma_mask, rsvd[7];
};

struct QpRequest {
  Queue sq, rq;
  uint8_t sq_spec, rq_spec, sq_cmb, rq_cmb, udma_mask, rsvd[3];
};

}  // namespace ionic
