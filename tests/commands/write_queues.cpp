// QPs, SRQs, work queues and indirection tables (uverbs_cmd.c), with mlx4's driver data.
#include <rdma/mlx4-abi.h>

#include <cstddef>

#include "tests/commands/sweep.h"

using namespace commands;

namespace {

constexpr uint32_t kExCreateQp = kExtended | IB_USER_VERBS_EX_CMD_CREATE_QP;
constexpr uint32_t kSourceQpnFlag = 1U << 10;

Fields send_queue(const mlx4_ib_create_qp& d) {
  return MEMBERS(d, buf_addr, log_sq_bb_count, log_sq_stride, sq_no_prefetch, inl_recv_sz)
      .under("mlx4");
}

Fields both_queues(const mlx4_ib_create_qp& d) {
  return send_queue(d) + MEMBERS(d, db_addr).under("mlx4");
}

template <class Request>
Fields sending_qp(const Request& r) {
  return MEMBERS(r, pd_handle, send_cq_handle, max_send_wr, max_send_sge, max_inline_data,
                 sq_sig_all, qp_type);
}

template <class Request>
Fields ordinary_qp(const Request& r) {
  return sending_qp(r) + MEMBERS(r, recv_cq_handle, max_recv_wr, max_recv_sge, is_srq);
}

}  // namespace

SCENARIO(write, CREATE_QP, own_receive_queue) {
  ib_uverbs_create_qp r = {.qp_type = IB_UVERBS_QPT_RC};
  mlx4_ib_create_qp d = {};
  sweep({IB_USER_VERBS_CMD_CREATE_QP, r, 32, ordinary_qp(r) + both_queues(d), d});
}

// set_rq_size still checks the receive caps, and qp_has_rq skips the doorbell.
SCENARIO(write, CREATE_QP, shared_receive_queue) {
  ib_uverbs_create_qp r = {.qp_type = IB_UVERBS_QPT_RC, .is_srq = 1};
  mlx4_ib_create_qp d = {};
  sweep({IB_USER_VERBS_CMD_CREATE_QP, r, 32,
         ordinary_qp(r) + MEMBERS(r, srq_handle) + send_queue(d), d});
}

SCENARIO(write, CREATE_QP, xrc_initiator) {
  ib_uverbs_create_qp r = {.qp_type = IB_UVERBS_QPT_XRC_INI, .is_srq = 1};
  mlx4_ib_create_qp d = {};
  sweep({IB_USER_VERBS_CMD_CREATE_QP, r, 32, sending_qp(r) + send_queue(d), d});
}

// create_qp passes the caps on, and ib_create_qp_user hides the driver data (create_xrc_qp_user).
SCENARIO(write, CREATE_QP, xrc_target) {
  ib_uverbs_create_qp r = {.qp_type = IB_UVERBS_QPT_XRC_TGT, .is_srq = 1};
  sweep({IB_USER_VERBS_CMD_CREATE_QP,
         r,
         32,
         MEMBERS(r, pd_handle, max_send_wr, max_recv_wr, max_send_sge, max_recv_sge,
                 max_inline_data, sq_sig_all, qp_type),
         {},
         0,
         RDMA_DRIVER_RXE});
}

SCENARIO(write, EX_CREATE_QP, long_form) {
  ib_uverbs_ex_create_qp r = {.qp_type = IB_UVERBS_QPT_UD};
  mlx4_ib_create_qp d = {};
  const Fields used =
      ordinary_qp(r) + MEMBERS(r, reserved, comp_mask, create_flags) + both_queues(d);
  sweep({kExCreateQp, r, 40, used, d});
  r.create_flags = kSourceQpnFlag;
  sweep({kExCreateQp, r, 40, used + MEMBERS(r, source_qpn), d});
}

SCENARIO(write, EX_CREATE_QP, shared_receive_queue) {
  ib_uverbs_ex_create_qp r = {.qp_type = IB_UVERBS_QPT_RC, .is_srq = 1};
  mlx4_ib_create_qp d = {};
  sweep({kExCreateQp, r, 40,
         ordinary_qp(r) + MEMBERS(r, srq_handle, reserved, comp_mask, create_flags) + send_queue(d),
         d});
}

SCENARIO(write, EX_CREATE_QP, short_form) {
  ib_uverbs_ex_create_qp r = {.qp_type = IB_UVERBS_QPT_UD};
  mlx4_ib_create_qp d = {};
  sweep({kExCreateQp, Bytes(r).first(offsetof(ib_uverbs_ex_create_qp, rwq_ind_tbl_handle)), 40,
         ordinary_qp(r) + MEMBERS(r, reserved, comp_mask, create_flags) + both_queues(d), d});
}

SCENARIO(write, EX_CREATE_QP, indirection_table) {
  ib_uverbs_ex_create_qp r = {.qp_type = IB_UVERBS_QPT_RAW_PACKET,
                              .comp_mask = IB_UVERBS_CREATE_QP_MASK_IND_TABLE};
  mlx4_ib_create_qp_rss d = {.rx_hash_function = MLX4_IB_RX_HASH_FUNC_TOEPLITZ};
  const Fields used =
      MEMBERS(r, pd_handle, max_send_wr, max_recv_wr, max_send_sge, max_recv_sge, max_inline_data,
              sq_sig_all, qp_type, is_srq, reserved, comp_mask, create_flags, rwq_ind_tbl_handle) +
      MEMBERS(d, rx_hash_fields_mask, rx_hash_function, reserved, rx_hash_key, comp_mask, reserved1)
          .under("mlx4");
  sweep({kExCreateQp, r, 40, used, d});
  r.max_send_wr = 1;
  sweep({kExCreateQp, r, 40, used + MEMBERS(r, send_cq_handle), d});
}

SCENARIO(write, OPEN_QP, plain) {
  ib_uverbs_open_qp r = {.qp_type = IB_UVERBS_QPT_XRC_TGT};
  sweep({IB_USER_VERBS_CMD_OPEN_QP, r, 32, MEMBERS(r, pd_handle, qpn, qp_type)});
}

// attr_mask is handed to the driver, and mlx5_ib_dct_query_qp uses it.
SCENARIO(write, QUERY_QP, plain) {
  ib_uverbs_query_qp r = {.qp_handle = kUnseen};
  sweep({IB_USER_VERBS_CMD_QUERY_QP, r, sizeof(ib_uverbs_query_qp_resp),
         MEMBERS(r, qp_handle, attr_mask)});
}

SCENARIO(write, DESTROY_QP, plain) {
  ib_uverbs_destroy_qp r = {.qp_handle = kUnseen};
  sweep({IB_USER_VERBS_CMD_DESTROY_QP, r, 4, MEMBERS(r, qp_handle)});
}

// srq_limit is handed to the driver, and rxe_srq_from_init uses it.
SCENARIO(write, CREATE_SRQ, mlx4) {
  ib_uverbs_create_srq r = {};
  mlx4_ib_create_srq d = {};
  sweep({IB_USER_VERBS_CMD_CREATE_SRQ, r, 16,
         MEMBERS(r, pd_handle, max_wr, max_sge, srq_limit) +
             MEMBERS(d, buf_addr, db_addr).under("mlx4"),
         d, 8});
}

SCENARIO(write, CREATE_XSRQ, each_type) {
  ib_uverbs_create_xsrq r = {};
  mlx4_ib_create_srq d = {};
  const Fields always = MEMBERS(r, srq_type, pd_handle, max_wr, max_sge, srq_limit) +
                        MEMBERS(d, buf_addr, db_addr).under("mlx4");
  for (const Fields& by_type :
       {Fields(), MEMBERS(r, xrcd_handle, cq_handle), MEMBERS(r, max_num_tags, cq_handle)}) {
    sweep({IB_USER_VERBS_CMD_CREATE_XSRQ, r, 16, always + by_type, d, 8});
    ++r.srq_type;
  }
}

SCENARIO(write, MODIFY_SRQ, each_bit) {
  ib_uverbs_modify_srq r = {.srq_handle = kUnseen};
  for (const Fields& selected : {Fields(), MEMBERS(r, max_wr), MEMBERS(r, srq_limit)}) {
    sweep({IB_USER_VERBS_CMD_MODIFY_SRQ, r, 0, MEMBERS(r, srq_handle, attr_mask) + selected});
    ++r.attr_mask;
  }
}

SCENARIO(write, QUERY_SRQ, plain) {
  ib_uverbs_query_srq r = {.srq_handle = kUnseen};
  sweep({IB_USER_VERBS_CMD_QUERY_SRQ, r, 16, MEMBERS(r, srq_handle)});
}

SCENARIO(write, DESTROY_SRQ, plain) {
  ib_uverbs_destroy_srq r = {.srq_handle = kUnseen};
  sweep({IB_USER_VERBS_CMD_DESTROY_SRQ, r, 4, MEMBERS(r, srq_handle)});
}

SCENARIO(write, CREATE_WQ, short_and_long) {
  ib_uverbs_ex_create_wq r = {};
  mlx4_ib_create_wq d = {};
  const Fields used =
      MEMBERS(r, comp_mask, wq_type, pd_handle, cq_handle, max_wr, max_sge) +
      MEMBERS(d, buf_addr, db_addr, log_range_size, reserved, comp_mask).under("mlx4");
  const uint32_t command = kExtended | IB_USER_VERBS_EX_CMD_CREATE_WQ;
  sweep({command, Bytes(r).first(offsetof(ib_uverbs_ex_create_wq, create_flags)), 24, used, d});
  sweep({command, r, 24, used + MEMBERS(r, create_flags), d});
}

SCENARIO(write, MODIFY_WQ, each_bit) {
  ib_uverbs_ex_modify_wq r = {.attr_mask = 1, .wq_handle = kUnseen};
  mlx4_ib_modify_wq d = {};
  const Fields always =
      MEMBERS(r, attr_mask, wq_handle) + MEMBERS(d, comp_mask, reserved).under("mlx4");
  const uint32_t command = kExtended | IB_USER_VERBS_EX_CMD_MODIFY_WQ;
  for (const Fields& selected :
       {MEMBERS(r, wq_state), MEMBERS(r, curr_wq_state), MEMBERS(r, flags, flags_mask)}) {
    sweep({command, r, 0, always + selected, d});
    r.attr_mask <<= 1;
  }
  r.attr_mask = 4;
  sweep({command, Bytes(r).first(offsetof(ib_uverbs_ex_modify_wq, flags)), 0, always, d});
}

SCENARIO(write, DESTROY_WQ, plain) {
  ib_uverbs_ex_destroy_wq r = {.wq_handle = kUnseen};
  sweep({kExtended | IB_USER_VERBS_EX_CMD_DESTROY_WQ, r, 16, MEMBERS(r, comp_mask, wq_handle)});
}

SCENARIO(write, CREATE_RWQ_IND_TBL, four_handles) {
  struct {
    uint32_t comp_mask, log_ind_tbl_size, wq_handles[4];
  } r = {.log_ind_tbl_size = 2};
  sweep({kExtended | IB_USER_VERBS_EX_CMD_CREATE_RWQ_IND_TBL, r, 16,
         MEMBERS(r, comp_mask, log_ind_tbl_size, wq_handles)});
}

SCENARIO(write, CREATE_RWQ_IND_TBL, padding_after_one_handle) {
  struct {
    uint32_t comp_mask, log_ind_tbl_size, wq_handles, tail;
  } r = {};
  sweep({kExtended | IB_USER_VERBS_EX_CMD_CREATE_RWQ_IND_TBL, r, 16,
         MEMBERS(r, comp_mask, log_ind_tbl_size, wq_handles, tail)});
}

SCENARIO(write, DESTROY_RWQ_IND_TBL, plain) {
  ib_uverbs_ex_destroy_rwq_ind_table r = {.ind_tbl_handle = kUnseen};
  sweep({kExtended | IB_USER_VERBS_EX_CMD_DESTROY_RWQ_IND_TBL, r, 0,
         MEMBERS(r, comp_mask, ind_tbl_handle)});
}
