// Stand-ins for ibv_create_cq_ex, ibv_start_poll, ibv_next_poll and the readers. The provider
// holds its own lock from start to end of a poll, which keeps the tool's view in order.

#include <infiniband/verbs.h>

#include "vg-uverbs/contract/completions.h"
#include "vg-uverbs/preload/wrapping.h"

namespace uverbscheck {
namespace {

PART_OF_CALLER void tell_outcome_of_poll(PreloadRequest call, ibv_cq_ex* cq, int error) {
  if (error) return mark_as_found_empty(cq);
  ibv_wc completion;
  completion.wr_id = cq->wr_id;
  completion.status = cq->status;
  completion.qp_num = cq->read_qp_num(cq);
  completion.wc_flags = 0;
  if (!sets_all_members(completion.status)) {
    completion.vendor_err = cq->read_vendor_err(cq);
  } else {
    completion.opcode = cq->read_opcode(cq);
    if (completion.opcode & IBV_WC_RECV) completion.byte_len = cq->read_byte_len(cq);
    if (completion.opcode == IBV_WC_TM_RECV || completion.status != IBV_WC_SUCCESS) {
      completion.wc_flags = cq->read_wc_flags(cq);
    }
  }
  tell_tool(call, cq, &completion, 1);
}

POLLING_FRAME int start_poll(int (*real)(ibv_cq_ex*, ibv_poll_cq_attr*), ibv_cq_ex* cq,
                             ibv_poll_cq_attr* attr) {
  const int error = real(cq, attr);
  tell_outcome_of_poll(PreloadRequest::StartPoll, cq, error);
  return error;
}

POLLING_FRAME int next_poll(int (*real)(ibv_cq_ex*), ibv_cq_ex* cq) {
  const int error = real(cq);
  tell_outcome_of_poll(PreloadRequest::NextPoll, cq, error);
  return error;
}

POLLING_FRAME int start_blind_poll(int (*real)(ibv_cq_ex*, ibv_poll_cq_attr*), ibv_cq_ex* cq,
                                   ibv_poll_cq_attr* attr) {
  const int error = real(cq, attr);
  if (!error) tell_tool(PreloadRequest::BlindCqPolled);
  return error;
}

// What these give for a failed completion is undefined, as in an ibv_wc.
#define READERS(X) \
  X(read_opcode)   \
  X(read_byte_len) \
  X(read_imm_data) X(read_src_qp) X(read_wc_flags) X(read_slid) X(read_sl) X(read_dlid_path_bits)
#define READER_HOOK(member)                                                   \
  HIDDEN_FRAME auto member(decltype(ibv_cq_ex::member) real, ibv_cq_ex* cq) { \
    auto value = real(cq);                                                    \
    if (!sets_all_members(cq->status))                                        \
      tell_tool(PreloadRequest::InvalidValue, &value, sizeof value);          \
    return value;                                                             \
  }
READERS(READER_HOOK)

// A provider fills in only the readers that were asked for, and the tool needs two of them.
// The caller's struct may be read-only, and ends where its comp_mask says.
PART_OF_CALLER ibv_cq_init_attr_ex* with_needed_readers(ibv_cq_init_attr_ex* attr,
                                                        ibv_cq_init_attr_ex& widened) {
  constexpr uint64_t needed = IBV_WC_EX_WITH_BYTE_LEN | IBV_WC_EX_WITH_QP_NUM;
  constexpr uint32_t known_members = IBV_CQ_INIT_ATTR_MASK_FLAGS | IBV_CQ_INIT_ATTR_MASK_PD;
  if (!attr || (attr->wc_flags & needed) == needed || attr->comp_mask & ~known_members) return attr;
  widened.cqe = attr->cqe;
  widened.cq_context = attr->cq_context;
  widened.channel = attr->channel;
  widened.comp_vector = attr->comp_vector;
  widened.wc_flags = attr->wc_flags | needed;
  widened.comp_mask = attr->comp_mask;
  widened.flags = attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_FLAGS ? attr->flags : 0;
  widened.parent_domain =
      attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_PD ? attr->parent_domain : nullptr;
  return &widened;
}

PART_OF_CALLER void extended_cq_created(Word cq) {
  if (cq) tell_tool(PreloadRequest::ExtendedCqCreated, cq);
}

HIDDEN_FRAME ibv_cq_ex* create_cq_ex(ibv_cq_ex* (*real)(ibv_context*, ibv_cq_init_attr_ex*),
                                     ibv_context* context, ibv_cq_init_attr_ex* attr) {
  LibraryFrame frame{{reinterpret_cast<Word>(context), reinterpret_cast<Word>(attr)}, 0, 0};
  enter_library(LibraryFunction::create_cq_ex, frame);
  ibv_cq_init_attr_ex widened;
  ibv_cq_ex* cq = real(context, with_needed_readers(attr, widened));
  extended_cq_created(leave_library(frame, reinterpret_cast<Word>(cq), Failure::ReturnsNull));
  return cq;
}

#define OFFER(member) StandIn<member>::offer(Holder::ExtendedCq, offsetof(ibv_cq_ex, member)),
constexpr StandInOffer offers[] = {
    READERS(OFFER)
        StandIn<create_cq_ex>::offer(Holder::VerbsContext, offsetof(verbs_context, create_cq_ex)),
    StandIn<start_poll>::offer(Holder::ExtendedCq, offsetof(ibv_cq_ex, start_poll)),
    StandIn<start_blind_poll>::offer(Holder::BlindCq, offsetof(ibv_cq_ex, start_poll)),
    StandIn<next_poll>::offer(Holder::ExtendedCq, offsetof(ibv_cq_ex, next_poll))};

__attribute__((constructor)) void offer_extended_cq_calls() {
  offer_stand_ins(offers);
}

}  // namespace

// Vendors' own functions, whose second argument is the same struct.
#define WRAP_CQ_MAKER(name)                                                                        \
  WRAP_VERSIONS(name, ibv_cq_init_attr_ex widened;                                                 \
                second = reinterpret_cast<Word>(                                                   \
                    with_needed_readers(reinterpret_cast<ibv_cq_init_attr_ex*>(second), widened)), \
                extended_cq_created(result))

WRAP_CQ_MAKER(mlx5dv_create_cq)
WRAP_CQ_MAKER(efadv_create_cq)

}  // namespace uverbscheck
