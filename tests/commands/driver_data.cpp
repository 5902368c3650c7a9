// The driver data of rxe and mlx5, which the ioctl's driver_id selects, and the rest of mlx4's.
#include <infiniband/verbs.h>
#include <rdma/mlx5-abi.h>
#include <rdma/rdma_user_rxe.h>

#include <cstring>

#include "tests/commands/driver_sweep.h"

using namespace commands;

namespace {

constexpr Vendor kMlx5{RDMA_DRIVER_MLX5, "mlx5"};

}  // namespace

SCENARIO(write, EX_QUERY_DEVICE, mlx4) {
  ib_uverbs_ex_query_device r = {};
  struct {
    uint32_t comp_mask, reserved;
  } d = {};
  sweep({kExtended | IB_USER_VERBS_EX_CMD_QUERY_DEVICE, r, sizeof(ib_uverbs_ex_query_device_resp),
         MEMBERS(r, comp_mask, reserved) + MEMBERS(d, comp_mask, reserved).under("mlx4"), d});
}

SCENARIO(write, MODIFY_SRQ, rxe) {
  mminfo mapping;
  ib_uverbs_modify_srq r = {.srq_handle = kUnseen, .attr_mask = 1};
  rxe_modify_srq_cmd d = {address_of(mapping)};
  const Fields always = MEMBERS(r, srq_handle, attr_mask);
  sweep({IB_USER_VERBS_CMD_MODIFY_SRQ, r, 0,
         always + MEMBERS(r, max_wr) + MEMBERS(d, mmap_info_addr).under("rxe"), d, 0,
         RDMA_DRIVER_RXE});
  r.attr_mask = 2;
  sweep(
      {IB_USER_VERBS_CMD_MODIFY_SRQ, r, 0, always + MEMBERS(r, srq_limit), d, 0, RDMA_DRIVER_RXE});
}

SCENARIO(write, GET_CONTEXT, mlx5) {
  mlx5_ib_alloc_ucontext_req_v2 d = {.total_num_bfregs = 16};
  kMlx5.sweep(IB_USER_VERBS_CMD_GET_CONTEXT, ib_uverbs_get_context{}, 8, d,
              MEMBERS(d, total_num_bfregs, num_low_latency_bfregs, flags, comp_mask,
                      max_cqe_version, reserved0, reserved1, reserved2, lib_caps));
}

SCENARIO(write, ALLOC_MW, mlx5) {
  mlx5_ib_alloc_mw d = {};
  kMlx5.sweep(IB_USER_VERBS_CMD_ALLOC_MW, ib_uverbs_alloc_mw{.mw_type = 1}, 8, d,
              MEMBERS(d, comp_mask, num_klms, reserved1, reserved2));
}

SCENARIO(write, CREATE_CQ, mlx5) {
  const ib_uverbs_create_cq r = {.cqe = 1, .comp_channel = -1};
  mlx5_ib_create_cq d = {.cqe_size = 64};
  const Fields always =
      MEMBERS(d, buf_addr, db_addr, cqe_size, cqe_comp_en, flags, reserved0, reserved1);
  kMlx5.sweep(IB_USER_VERBS_CMD_CREATE_CQ, r, 8, d, always);
  d.cqe_comp_en = 1;
  d.flags = MLX5_IB_CREATE_CQ_FLAGS_UAR_PAGE_INDEX;
  kMlx5.sweep(IB_USER_VERBS_CMD_CREATE_CQ, r, 8, d,
              always + MEMBERS(d, cqe_comp_res_format, uar_page_index));
}

SCENARIO(write, RESIZE_CQ, mlx5) {
  mlx5_ib_resize_cq d = {.cqe_size = 64};
  kMlx5.sweep(IB_USER_VERBS_CMD_RESIZE_CQ, ib_uverbs_resize_cq{.cq_handle = kUnseen}, 8, d,
              MEMBERS(d, buf_addr, cqe_size, reserved0, reserved1));
}

// create_srq_user asks for the user index unless the SRQ is a basic one.
SCENARIO(write, CREATE_XSRQ, mlx5) {
  ib_uverbs_create_xsrq r = {.srq_type = IB_UVERBS_SRQT_BASIC};
  mlx5_ib_create_srq d = {};
  const Fields always = MEMBERS(d, buf_addr, db_addr, flags, reserved0, reserved1);
  kMlx5.sweep(IB_USER_VERBS_CMD_CREATE_XSRQ, r, 16, d, always);
  r.srq_type = IB_UVERBS_SRQT_XRC;
  kMlx5.sweep(IB_USER_VERBS_CMD_CREATE_XSRQ, r, 16, d, always + MEMBERS(d, uidx));
}

SCENARIO(write, CREATE_QP, mlx5) {
  ib_uverbs_create_qp r = {.qp_type = IB_UVERBS_QPT_RC};
  mlx5_ib_create_qp d = {};
  const Fields always = MEMBERS(d, buf_addr, db_addr, sq_wqe_count, rq_wqe_count, rq_wqe_shift,
                                flags, uidx, ece_options, reserved);
  kMlx5.sweep(IB_USER_VERBS_CMD_CREATE_QP, r, 32, d, always);
  r.qp_type = IB_UVERBS_QPT_RAW_PACKET;
  d.flags = MLX5_QP_FLAG_BFREG_INDEX;
  kMlx5.sweep(IB_USER_VERBS_CMD_CREATE_QP, r, 32, d, always + MEMBERS(d, bfreg_index, sq_buf_addr));
}

// A DC target has no queues of its own (create_dct).
SCENARIO(write, CREATE_QP, mlx5_dynamic_connection) {
  const ib_uverbs_create_qp r = {.qp_type = IB_UVERBS_QPT_DRIVER};
  mlx5_ib_create_qp d = {.flags = MLX5_QP_FLAG_TYPE_DCT};
  const Fields always = MEMBERS(d, flags, uidx, ece_options, reserved);
  kMlx5.sweep(IB_USER_VERBS_CMD_CREATE_QP, r, 32, d, always + MEMBERS(d, access_key));
  d.flags = MLX5_QP_FLAG_TYPE_DCI | MLX5_QP_FLAG_DCI_STREAM;
  kMlx5.sweep(IB_USER_VERBS_CMD_CREATE_QP, r, 32, d,
              always + MEMBERS(d, buf_addr, db_addr, sq_wqe_count, rq_wqe_count, rq_wqe_shift,
                               dci_streams.log_num_concurent, dci_streams.log_num_errored));
}

SCENARIO(write, EX_CREATE_QP, mlx5_rss) {
  const ib_uverbs_ex_create_qp r = {.qp_type = IB_UVERBS_QPT_RAW_PACKET,
                                    .comp_mask = IB_UVERBS_CREATE_QP_MASK_IND_TABLE};
  mlx5_ib_create_qp_rss d = {.rx_hash_function = MLX5_RX_HASH_FUNC_TOEPLITZ, .rx_key_len = 40};
  kMlx5.sweep(kExtended | IB_USER_VERBS_EX_CMD_CREATE_QP, r, 40, d,
              MEMBERS(d, rx_hash_fields_mask, rx_hash_function, rx_key_len, comp_mask, flags) +
                  Fields("rx_hash_key", Bytes(d.rx_hash_key).first(40)));
}

SCENARIO(write, EX_MODIFY_QP, mlx5) {
  constexpr uint32_t kRateLimit = 1U << 25;
  const ib_uverbs_modify_qp r = {.qp_handle = kUnseen, .attr_mask = kRateLimit};
  struct {
    uint64_t base[sizeof r / 8];
    uint32_t rate_limit = 1, reserved = 0;
  } extended;
  memcpy(extended.base, &r, sizeof r);
  mlx5_ib_modify_qp d = {};
  kMlx5.sweep(IB_USER_VERBS_CMD_MODIFY_QP, ib_uverbs_modify_qp{.qp_handle = kUnseen}, 0, d,
              MEMBERS(d, comp_mask, burst_info.reserved, ece_options));
  kMlx5.sweep(kExtended | IB_USER_VERBS_EX_CMD_MODIFY_QP, extended, 8, d,
              MEMBERS(d, comp_mask, burst_info.max_burst_sz, burst_info.typical_pkt_sz,
                      burst_info.reserved, ece_options));
}

SCENARIO(write, CREATE_WQ, mlx5) {
  const uint32_t command = kExtended | IB_USER_VERBS_EX_CMD_CREATE_WQ;
  mlx5_ib_create_wq d = {};
  const Fields always =
      MEMBERS(d, buf_addr, db_addr, rq_wqe_count, rq_wqe_shift, user_index, flags, comp_mask);
  kMlx5.sweep(command, ib_uverbs_ex_create_wq{}, 24, d, always);
  d.comp_mask = MLX5_IB_CREATE_WQ_STRIDING_RQ;
  kMlx5.sweep(command, ib_uverbs_ex_create_wq{}, 24, d,
              always + MEMBERS(d, single_stride_log_num_of_bytes, single_wqe_log_num_of_strides,
                               two_byte_shift_en));
}

SCENARIO(write, MODIFY_WQ, mlx5) {
  mlx5_ib_modify_wq d = {};
  kMlx5.sweep(kExtended | IB_USER_VERBS_EX_CMD_MODIFY_WQ,
              ib_uverbs_ex_modify_wq{.attr_mask = 1, .wq_handle = kUnseen}, 0, d,
              MEMBERS(d, comp_mask, reserved));
}

// The descriptions are fetched only for a rule that counts (mlx5_ib_flow_counters_set_data).
SCENARIO(write, CREATE_FLOW, mlx5) {
  struct {
    uint32_t comp_mask = 0, qp_handle = kUnseen, type = 0;
    uint16_t size = sizeof(ib_uverbs_flow_spec_action_count), priority = 0;
    uint8_t num_of_specs = 1, reserved[2] = {}, port = 1;
    uint32_t flags = 0, spec_type = IBV_FLOW_SPEC_ACTION_COUNT;
    uint16_t spec_size = size, spec_reserved = 0;
    uint32_t handle = kUnseen, reserved1 = 0;
  } r;
  mlx5_ib_flow_counters_desc description = {};
  struct {
    uint32_t ncounters_data, reserved;
    struct {
      uint64_t counters_data;
      uint32_t ncounters, reserved;
    } data;
  } d = {1, 0, {address_of(description), 1}};
  const uint32_t command = kExtended | IB_USER_VERBS_EX_CMD_CREATE_FLOW;
  kMlx5.sweep(command, r, 8, d,
              MEMBERS(d, ncounters_data, data.counters_data, data.ncounters) +
                  MEMBERS(description, description, index).under("data.counters_data"),
              description);
  r.spec_type = IBV_FLOW_SPEC_ACTION_TAG;
  kMlx5.sweep(command, r, 8, d, MEMBERS(d, ncounters_data));
}

// These handlers want whatever they do not know to be zero (ib_is_udata_cleared).
CASES(driver_tails) {
  add_scenario("write", "EX_QUERY_DEVICE", "mlx5", [] {
    struct {
      uint64_t tail[2];
    } d = {};
    kMlx5.sweep(kExtended | IB_USER_VERBS_EX_CMD_QUERY_DEVICE, ib_uverbs_ex_query_device{},
                sizeof(ib_uverbs_ex_query_device_resp), d, MEMBERS(d, tail));
  });
  add_scenario("write", "MODIFY_WQ", "mlx5_surplus", [] {
    struct {
      uint32_t comp_mask, reserved;
      uint64_t tail;
    } d = {};
    kMlx5.sweep(kExtended | IB_USER_VERBS_EX_CMD_MODIFY_WQ,
                ib_uverbs_ex_modify_wq{.attr_mask = 1, .wq_handle = kUnseen}, 0, d,
                MEMBERS(d, comp_mask, reserved, tail));
  });
}
