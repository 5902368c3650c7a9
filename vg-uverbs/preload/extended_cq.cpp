// Stand-ins for ibv_create_cq_ex, ibv_start_poll and ibv_next_poll. The provider holds its own
// lock from start to end of a poll, which keeps the tool's view in order.

#include "vg-uverbs/preload/hooks.h"
#include "vg-uverbs/preload/stand_in.h"

namespace uverbscheck {
namespace {

PART_OF_CALLER void tell_current_completion(PreloadRequest call, ibv_cq_ex* cq) {
  ibv_wc completion;
  completion.wr_id = cq->wr_id;
  completion.status = cq->status;
  completion.qp_num = cq->read_qp_num(cq);
  if (completion.status != IBV_WC_SUCCESS) {
    completion.vendor_err = cq->read_vendor_err(cq);
  } else {
    completion.opcode = cq->read_opcode(cq);
    if (completion.opcode & IBV_WC_RECV) completion.byte_len = cq->read_byte_len(cq);
  }
  tell_tool(call, cq, &completion, 1);
}

HIDDEN_FRAME int start_poll(int (*real)(ibv_cq_ex*, ibv_poll_cq_attr*), ibv_cq_ex* cq,
                            ibv_poll_cq_attr* attr) {
  const int error = real(cq, attr);
  if (!error) tell_current_completion(PreloadRequest::StartPoll, cq);
  return error;
}

HIDDEN_FRAME int next_poll(int (*real)(ibv_cq_ex*), ibv_cq_ex* cq) {
  const int error = real(cq);
  if (!error) tell_current_completion(PreloadRequest::NextPoll, cq);
  return error;
}

// A provider fills in only the readers that were asked for, and the tool needs two of them.
HIDDEN_FRAME ibv_cq_ex* create_cq_ex(ibv_cq_ex* (*real)(ibv_context*, ibv_cq_init_attr_ex*),
                                     ibv_context* context, ibv_cq_init_attr_ex* attr) {
  constexpr uint64_t needed = IBV_WC_EX_WITH_BYTE_LEN | IBV_WC_EX_WITH_QP_NUM;
  constexpr uint32_t known_members = IBV_CQ_INIT_ATTR_MASK_FLAGS | IBV_CQ_INIT_ATTR_MASK_PD;
  // The caller's struct may be read-only, and ends where its comp_mask says.
  ibv_cq_init_attr_ex widened;
  if ((attr->wc_flags & needed) != needed && !(attr->comp_mask & ~known_members)) {
    widened.cqe = attr->cqe;
    widened.cq_context = attr->cq_context;
    widened.channel = attr->channel;
    widened.comp_vector = attr->comp_vector;
    widened.wc_flags = attr->wc_flags | needed;
    widened.comp_mask = attr->comp_mask;
    widened.flags = attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_FLAGS ? attr->flags : 0;
    widened.parent_domain =
        attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_PD ? attr->parent_domain : nullptr;
    attr = &widened;
  }
  ibv_cq_ex* cq = real(context, attr);
  if (cq && (attr->wc_flags & needed) == needed) {
    StandIn<start_poll>::install(cq->start_poll);
    StandIn<next_poll>::install(cq->next_poll);
  }
  return cq;
}

}  // namespace

void hook_extended_cq_creation(ibv_context* context) {
  if (verbs_context* extended = verbs_get_ctx_op(context, create_cq_ex)) {
    StandIn<create_cq_ex>::install(extended->create_cq_ex);
  }
}

}  // namespace uverbscheck
