// The core ioctl methods (uverbs_std_types*.c).
#include <rdma/mlx4-abi.h>

#include "tests/commands/methods.h"

using namespace commands;

namespace {

// A name under "mlx4", as in a write() command.
constexpr AttributeId kMlx4Data = {UVERBS_ATTR_UHW_IN, "MLX4"};

}  // namespace

CASES(device_methods) {
  add_method(METHOD(DEVICE, GET_CONTEXT), {output(ATTR(GET_CONTEXT, NUM_COMP_VECTORS), 4),
                                           output(ATTR(GET_CONTEXT, CORE_SUPPORT), 8)});
  add_method(METHOD(DEVICE, QUERY_CONTEXT), {output(ATTR(QUERY_CONTEXT, NUM_COMP_VECTORS), 4),
                                             output(ATTR(QUERY_CONTEXT, CORE_SUPPORT), 8)});
  add_method(METHOD(DEVICE, INFO_HANDLES),
             {constant(ATTR(INFO, OBJECT_ID), UVERBS_OBJECT_PD),
              output(ATTR(INFO, TOTAL_HANDLES), 4), output(ATTR(INFO, HANDLES_LIST), 16)});
  add_method(METHOD(DEVICE, QUERY_PORT),
             {constant(ATTR(QUERY_PORT, PORT_NUM), 1),
              output(ATTR(QUERY_PORT, RESP), sizeof(ib_uverbs_query_port_resp_ex))});
  add_method(METHOD(DEVICE, QUERY_GID_TABLE),
             {constant(ATTR(QUERY_GID_TABLE, ENTRY_SIZE), sizeof(ib_uverbs_gid_entry)),
              input(ATTR(QUERY_GID_TABLE, FLAGS), 4),
              output(ATTR(QUERY_GID_TABLE, RESP_ENTRIES), sizeof(ib_uverbs_gid_entry)),
              output(ATTR(QUERY_GID_TABLE, RESP_NUM_ENTRIES), 8)});
  add_method(METHOD(DEVICE, QUERY_GID_ENTRY),
             {constant(ATTR(QUERY_GID_ENTRY, PORT), 1), constant(ATTR(QUERY_GID_ENTRY, GID_INDEX)),
              input(ATTR(QUERY_GID_ENTRY, FLAGS), 8),
              output(ATTR(QUERY_GID_ENTRY, RESP_ENTRY), sizeof(ib_uverbs_gid_entry))});
}

SCENARIO(ioctl, ASYNC_EVENT_ALLOC, plain) {
  sweep_method(METHOD(ASYNC_EVENT, ASYNC_EVENT_ALLOC),
               {created(ATTR(ASYNC_EVENT_ALLOC, FD_HANDLE))});
}

CASES(destroy_methods) {
  add_method(METHOD(PD, PD_DESTROY), {object(ATTR(DESTROY_PD, HANDLE))});
  add_method(METHOD(MR, MR_DESTROY), {object(ATTR(DESTROY_MR, HANDLE))});
  add_method(METHOD(MW, MW_DESTROY), {object(ATTR(DESTROY_MW, HANDLE))});
  add_method(METHOD(AH, AH_DESTROY), {object(ATTR(DESTROY_AH, HANDLE))});
  add_method(METHOD(XRCD, XRCD_DESTROY), {object(ATTR(DESTROY_XRCD, HANDLE))});
  add_method(METHOD(FLOW, FLOW_DESTROY), {object(ATTR(DESTROY_FLOW, HANDLE))});
  add_method(METHOD(FLOW_ACTION, FLOW_ACTION_DESTROY), {object(ATTR(DESTROY_FLOW_ACTION, HANDLE))});
  add_method(METHOD(RWQ_IND_TBL, RWQ_IND_TBL_DESTROY), {object(ATTR(DESTROY_RWQ_IND_TBL, HANDLE))});
  add_method(METHOD(DM, DM_FREE), {object(ATTR(FREE_DM, HANDLE))});
  add_method(METHOD(COUNTERS, COUNTERS_DESTROY), {object(ATTR(DESTROY_COUNTERS, HANDLE))});
  add_method(METHOD(CQ, CQ_DESTROY),
             {object(ATTR(DESTROY_CQ, HANDLE)), output(ATTR(DESTROY_CQ, RESP), 8)});
  add_method(METHOD(QP, QP_DESTROY),
             {object(ATTR(DESTROY_QP, HANDLE)), output(ATTR(DESTROY_QP, RESP), 4)});
  add_method(METHOD(SRQ, SRQ_DESTROY),
             {object(ATTR(DESTROY_SRQ, HANDLE)), output(ATTR(DESTROY_SRQ, RESP), 4)});
  add_method(METHOD(WQ, WQ_DESTROY),
             {object(ATTR(DESTROY_WQ, HANDLE)), output(ATTR(DESTROY_WQ, RESP), 4)});
}

CASES(memory_methods) {
  add_method(METHOD(DM, DM_ALLOC),
             {created(ATTR(ALLOC_DM, HANDLE)), input(ATTR(ALLOC_DM, LENGTH), 8),
              input(ATTR(ALLOC_DM, ALIGNMENT), 4)});
  add_method(METHOD(MR, DM_MR_REG),
             {created(ATTR(REG_DM_MR, HANDLE)), input(ATTR(REG_DM_MR, OFFSET), 8),
              input(ATTR(REG_DM_MR, LENGTH), 8), object(ATTR(REG_DM_MR, PD_HANDLE)),
              input(ATTR(REG_DM_MR, ACCESS_FLAGS), 4), object(ATTR(REG_DM_MR, DM_HANDLE)),
              output(ATTR(REG_DM_MR, RESP_LKEY), 4), output(ATTR(REG_DM_MR, RESP_RKEY), 4)});
  add_method(
      METHOD(MR, REG_DMABUF_MR),
      {created(ATTR(REG_DMABUF_MR, HANDLE)), object(ATTR(REG_DMABUF_MR, PD_HANDLE)),
       input(ATTR(REG_DMABUF_MR, OFFSET), 8), input(ATTR(REG_DMABUF_MR, LENGTH), 8),
       input(ATTR(REG_DMABUF_MR, IOVA), 8), input(ATTR(REG_DMABUF_MR, FD), 4),
       input(ATTR(REG_DMABUF_MR, ACCESS_FLAGS), 4), output(ATTR(REG_DMABUF_MR, RESP_LKEY), 4),
       output(ATTR(REG_DMABUF_MR, RESP_RKEY), 4)});
  add_method(METHOD(MR, QUERY_MR),
             {object(ATTR(QUERY_MR, HANDLE)), output(ATTR(QUERY_MR, RESP_LKEY), 4),
              output(ATTR(QUERY_MR, RESP_RKEY), 4), output(ATTR(QUERY_MR, RESP_LENGTH), 8),
              output(ATTR(QUERY_MR, RESP_IOVA), 8)});
  add_method(METHOD(COUNTERS, COUNTERS_CREATE), {created(ATTR(CREATE_COUNTERS, HANDLE))});
  add_method(METHOD(COUNTERS, COUNTERS_READ),
             {object(ATTR(READ_COUNTERS, HANDLE)), output(ATTR(READ_COUNTERS, BUFF), 16),
              input(ATTR(READ_COUNTERS, FLAGS), 4)});
}

SCENARIO(ioctl, ADVISE_MR, plain) {
  ib_uverbs_sge list[2] = {};
  sweep_method(METHOD(MR, ADVISE_MR),
               {object(ATTR(ADVISE_MR, PD_HANDLE)), constant(ATTR(ADVISE_MR, ADVICE)),
                input(ATTR(ADVISE_MR, FLAGS), 4)},
               {{ATTR(ADVISE_MR, SGE_LIST), list,
                 MEMBERS(list[0], addr, length, lkey) + MEMBERS(list[1], addr, length, lkey)}});
}

SCENARIO(ioctl, CQ_CREATE, mlx4) {
  mlx4_ib_create_cq d = {};
  sweep_method(METHOD(CQ, CQ_CREATE),
               {created(ATTR(CREATE_CQ, HANDLE)), input(ATTR(CREATE_CQ, CQE), 4),
                unused(ATTR(CREATE_CQ, USER_HANDLE), 8), object(ATTR(CREATE_CQ, COMP_CHANNEL)),
                input(ATTR(CREATE_CQ, COMP_VECTOR), 4), input(ATTR(CREATE_CQ, FLAGS), 4),
                output(ATTR(CREATE_CQ, RESP_CQE), 4), object(ATTR(CREATE_CQ, EVENT_FD))},
               {{kMlx4Data, d, MEMBERS(d, buf_addr, db_addr)}});
}

// uverbs_process_attr looks up every handle that is present, whether or not the handler wants it.
SCENARIO(ioctl, QP_CREATE, mlx4) {
  struct {
    ib_uverbs_qp_cap known;
    uint32_t tail;
  } cap = {};
  mlx4_ib_create_qp d = {};
  sweep_method(
      METHOD(QP, QP_CREATE),
      {created(ATTR(CREATE_QP, HANDLE)), object(ATTR(CREATE_QP, PD_HANDLE)),
       object(ATTR(CREATE_QP, XRCD_HANDLE)), object(ATTR(CREATE_QP, SEND_CQ_HANDLE)),
       object(ATTR(CREATE_QP, RECV_CQ_HANDLE)), unused(ATTR(CREATE_QP, USER_HANDLE), 8),
       constant(ATTR(CREATE_QP, TYPE), IB_UVERBS_QPT_RC), input(ATTR(CREATE_QP, FLAGS), 4),
       input(ATTR(CREATE_QP, SOURCE_QPN), 4), object(ATTR(CREATE_QP, EVENT_FD)),
       output(ATTR(CREATE_QP, RESP_CAP), sizeof cap.known),
       output(ATTR(CREATE_QP, RESP_QP_NUM), 4)},
      {{ATTR(CREATE_QP, CAP), cap,
        MEMBERS(cap.known, max_send_wr, max_recv_wr, max_send_sge, max_recv_sge, max_inline_data) +
            MEMBERS(cap, tail)},
       {kMlx4Data, d,
        MEMBERS(d, buf_addr, db_addr, log_sq_bb_count, log_sq_stride, sq_no_prefetch,
                inl_recv_sz)}});
}

SCENARIO(ioctl, QP_CREATE, shared_receive_queue) {
  mlx4_ib_create_qp d = {};
  sweep_method(
      METHOD(QP, QP_CREATE),
      {constant(ATTR(CREATE_QP, TYPE), IB_UVERBS_QPT_RC), object(ATTR(CREATE_QP, SRQ_HANDLE))},
      {{kMlx4Data, d,
        MEMBERS(d, buf_addr, log_sq_bb_count, log_sq_stride, sq_no_prefetch, inl_recv_sz)}});
}

SCENARIO(ioctl, QP_CREATE, indirection_table) {
  mlx4_ib_create_qp_rss d = {.rx_hash_function = MLX4_IB_RX_HASH_FUNC_TOEPLITZ};
  sweep_method(METHOD(QP, QP_CREATE),
               {constant(ATTR(CREATE_QP, TYPE), IB_UVERBS_QPT_RAW_PACKET),
                object(ATTR(CREATE_QP, IND_TABLE_HANDLE))},
               {{kMlx4Data, d,
                 MEMBERS(d, rx_hash_fields_mask, rx_hash_function, reserved, rx_hash_key, comp_mask,
                         reserved1)}});
}

SCENARIO(ioctl, SRQ_CREATE, basic_and_tag_matching) {
  mlx4_ib_create_srq d = {};
  for (const int type : {IB_UVERBS_SRQT_BASIC, IB_UVERBS_SRQT_TM}) {
    const AttributeId tags = ATTR(CREATE_SRQ, MAX_NUM_TAGS);
    sweep_method(
        METHOD(SRQ, SRQ_CREATE),
        {created(ATTR(CREATE_SRQ, HANDLE)), object(ATTR(CREATE_SRQ, PD_HANDLE)),
         object(ATTR(CREATE_SRQ, XRCD_HANDLE)), object(ATTR(CREATE_SRQ, CQ_HANDLE)),
         unused(ATTR(CREATE_SRQ, USER_HANDLE), 8), input(ATTR(CREATE_SRQ, MAX_WR), 4),
         input(ATTR(CREATE_SRQ, MAX_SGE), 4), input(ATTR(CREATE_SRQ, LIMIT), 4),
         type == IB_UVERBS_SRQT_TM ? input(tags, 4) : unused(tags, 4),
         constant(ATTR(CREATE_SRQ, TYPE), type), object(ATTR(CREATE_SRQ, EVENT_FD)),
         output(ATTR(CREATE_SRQ, RESP_MAX_WR), 4), output(ATTR(CREATE_SRQ, RESP_MAX_SGE), 4)},
        {{kMlx4Data, d, MEMBERS(d, buf_addr, db_addr)}});
  }
}

SCENARIO(ioctl, WQ_CREATE, mlx4) {
  mlx4_ib_create_wq d = {};
  sweep_method(
      METHOD(WQ, WQ_CREATE),
      {created(ATTR(CREATE_WQ, HANDLE)), object(ATTR(CREATE_WQ, PD_HANDLE)),
       object(ATTR(CREATE_WQ, CQ_HANDLE)), unused(ATTR(CREATE_WQ, USER_HANDLE), 8),
       constant(ATTR(CREATE_WQ, TYPE)), object(ATTR(CREATE_WQ, EVENT_FD)),
       input(ATTR(CREATE_WQ, MAX_WR), 4), input(ATTR(CREATE_WQ, MAX_SGE), 4),
       input(ATTR(CREATE_WQ, FLAGS), 4), output(ATTR(CREATE_WQ, RESP_MAX_WR), 4),
       output(ATTR(CREATE_WQ, RESP_MAX_SGE), 4), output(ATTR(CREATE_WQ, RESP_WQ_NUM), 4)},
      {{kMlx4Data, d, MEMBERS(d, buf_addr, db_addr, log_range_size, reserved, comp_mask)}});
}
