#include "vg-uverbs/datapath/adoption.h"

#include "vg-uverbs/base/unfollowed.h"
#include "vg-uverbs/datapath/stand_ins.h"
#include "vg-uverbs/datapath/verbs_call.h"

namespace uverbscheck {
namespace {

// A CQ, a QP, an SRQ and a WQ each begin with their context. 0 if the object is not libibverbs'.
Addr context_of(const Object& object) {
  const ibv_context* context = nullptr;
  read_program(object.facts.user_handle, &context, sizeof(Addr));
  const File* file = file_of_context(context);
  return file && file->id == object.file ? reinterpret_cast<Addr>(context) : 0;
}

void adopt_cq(const Object* cq) {
  if (cq && context_of(*cq)) adopt_extended_cq(cq->facts.user_handle);
}

// By its first change the library has filled the struct in, and nothing has been posted yet.
void adopt_qp(Qp& qp) {
  // A provider changes its pointers only with the QP's state.
  if (qp.adopted_in_state == qp.facts.qp_state) return;
  qp.adopted_in_state = qp.facts.qp_state;
  if (qp.facts.qp_state == IBV_QPS_RESET || qp.facts.qp_type == IBV_QPT_XRC_RECV) return;
  if (!adopt_context(context_of(qp))) return warn_of_unfollowed(Unfollowed::ForeignQp);
  if (!has_stand_ins()) return warn_of_unfollowed(Unfollowed::NoPreload);
  adopt_builder(qp.facts.user_handle);
  adopt_cq(qp.send_cq.get());
  adopt_cq(qp.receive_cq.get());
}

void adopt_running_wq(const Wq& wq) {
  if (!adopt_context(context_of(wq))) return warn_of_unfollowed(Unfollowed::WorkQueues);
  if (!has_stand_ins()) return warn_of_unfollowed(Unfollowed::NoPreload);
  adopt_wq(wq.facts.user_handle);
  adopt_cq(wq.cq.get());
}

}  // namespace

bool adopt_context(Addr context) {
  const auto* pointer = reinterpret_cast<const ibv_context*>(context);
  ibv_context copy;
  if (!file_of_context(pointer) || !read_program(pointer, copy)) return false;
  install_stand_ins(Holder::Context, context);

  // The extensions grow downwards from the context, and `sz` says how far.
  const Addr extended = context - offsetof(verbs_context, context);
  SizeT size = 0;
  if (copy.abi_compat == __VERBS_ABI_IS_EXTENDED &&
      read_program(extended + offsetof(verbs_context, sz), &size, sizeof size)) {
    install_stand_ins(Holder::VerbsContext, extended,
                      sizeof(verbs_context) - VG_MIN(size, sizeof(verbs_context)));
  }
  return true;
}

void adopt_extended_cq(Addr cq) {
#define HAS(member) holds_function(cq + offsetof(ibv_cq_ex, member))
  if (!HAS(start_poll) || !HAS(next_poll) || !HAS(end_poll)) return;
  // EFA gives every CQ these functions, so only their use is worth a warning.
  const bool readable =
      HAS(read_opcode) && HAS(read_vendor_err) && HAS(read_byte_len) && HAS(read_qp_num);
  install_stand_ins(readable ? Holder::ExtendedCq : Holder::BlindCq, cq);
#undef HAS
}

void adopt_builder(Addr qp) {
#define HAS(member) holds_function(qp + offsetof(ibv_qp_ex, member))
  if (HAS(wr_start) && HAS(wr_complete) && HAS(wr_abort)) install_stand_ins(Holder::ExtendedQp, qp);
#undef HAS
}

void adopt_wq(Addr wq) {
  install_stand_ins(Holder::Wq, wq);
}

// mlx5 swaps this pointer when the QP changes state.
void readopt_builder(Addr qp) {
  install_stand_in(Holder::ExtendedQp, qp, offsetof(ibv_qp_ex, wr_complete));
}

void adopt_object(Object& object) {
  if (const Wq* wq = object.as<Wq>(); wq && wq->is_running()) adopt_running_wq(*wq);
  if (object.kind == ObjectKind::CompCounter) warn_of_unfollowed(Unfollowed::CompletionCounters);
  if (object.kind == ObjectKind::Cq) adopt_context(context_of(object));
  if (Qp* qp = object.as<Qp>()) adopt_qp(*qp);
  if (const Srq* srq = object.as<Srq>(); srq && adopt_context(context_of(object))) {
    if (!has_stand_ins()) warn_of_unfollowed(Unfollowed::NoPreload);
    adopt_cq(srq->cq.get());
  }
}

}  // namespace uverbscheck
