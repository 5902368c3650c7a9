// The requests and ids of irdma, bnxt_re, hns and mana that Linux 6.1's headers lack, or have in a
// shorter form.
#pragma once

#include <cstdint>

namespace irdma {

enum MemoryType : uint16_t { kData, kQp, kCq, kSrq };
constexpr uint64_t kRtsEvent = 1, kResizableCqs = 2;

struct ContextRequest {
  uint32_t rsvd32;
  uint8_t userspace_ver, rsvd8[3];
  uint64_t comp_mask;
};

struct ContextAnswer {
  uint32_t legacy[4];
  uint64_t feature_flags, db_mmap_key;
  uint32_t limits[7];
  uint16_t max_hw_sq_chunk;
  uint8_t hw_rev, rsvd2;
  uint64_t comp_mask;
  uint16_t min_hw_wq_size, revd3;
  uint32_t max_hw_srq_quanta;
};

struct CreateSrq {
  uint64_t user_srq_buf, user_shadow_area;
};

struct CreateQp {
  uint64_t user_wqe_bufs, user_compl_ctx, legacy_dontuse[2];
};

}  // namespace irdma

namespace bnxt {

enum Object : uint16_t { kPage = 0x1000, kNotification, kToggleMemory, kDbr, kDefaultDbr };
constexpr uint32_t kStaticWqes = 0, kVariableWqes = 1;
constexpr uint64_t kFixedQueues = 1;

struct ContextRequest {
  uint64_t comp_mask;
};

struct ContextAnswer {
  uint32_t limits[6];
  uint64_t comp_mask;
  uint32_t chip_id0, chip_id1, mode, rsvd1;
};

struct CreateCq {
  uint64_t cq_va, cq_handle, comp_mask;
};

struct ResizeCq {
  uint64_t cq_va;
};

struct CreateSrq {
  uint64_t srqva, srq_handle;
};

struct CreateQp {
  uint64_t qpsva, qprva, qp_handle, comp_mask;
  uint32_t sq_slots, sq_npsn;
};

}  // namespace bnxt

namespace hns {

constexpr uint32_t kRecordedDoorbell = 1;
constexpr uint64_t kCongestionType = 1;

struct CreateSrq {
  uint64_t buf_addr, db_addr, que_addr;
  uint32_t req_cap_flags, reserved;
};

struct CreateQp {
  uint64_t buf_addr, db_addr;
  uint8_t log_sq_bb_count, log_sq_stride, sq_no_prefetch, reserved[5];
  uint64_t sdb_addr, comp_mask, create_flags, cong_type_flags;
};

}  // namespace hns

namespace mana {

constexpr uint32_t kDriverId = 20;

struct AllocPd {
  uint32_t comp_mask, reserved;
};

struct CreateCq {
  uint64_t buf_addr;
  uint16_t comp_mask, reserved0;
  uint32_t reserved1;
};

struct CreateRawQp {
  uint64_t sq_buf_addr;
  uint32_t sq_buf_size, port;
};

struct CreateRssQp {
  uint64_t rx_hash_fields_mask;
  uint8_t rx_hash_function, reserved[7];
  uint32_t rx_hash_key_len;
  uint8_t rx_hash_key[40];
  uint32_t port;
};

struct CreateRcQp {
  uint64_t queue_buf[4];
  uint32_t queue_size[4];
};

struct CreateUcQp {
  uint64_t queue_buf[3];
  uint32_t queue_size[3], comp_mask;
};

struct CreateWq {
  uint64_t wq_buf_addr;
  uint32_t wq_buf_size, reserved;
};

}  // namespace mana
