// Making and changing objects, whether a command or a method asked for it.
#include "tests/providers/kernel/call.h"

namespace mock {

void make_mr(Call& call, Object& mr, uint64_t length, uint64_t iova) {
  mr.key = call.device.new_key();
  mr.length = length;
  mr.iova = iova;
}

void make_cq(Call& call, Object& cq, uint32_t entries) {
  cq.cap.max_recv_wr = entries;
  call.ask_driver_to_make(Verb::kCreateCq, cq);
}

void make_qp(Call& call, Object& qp, uint32_t type, const ib_uverbs_qp_cap& cap, bool has_srq) {
  if (!(call.device.driver.qp_types & set_of(type))) {
    call.context.destroy(qp.kind, qp.handle);
    refuse(EOPNOTSUPP);
  }
  qp.type = type;
  qp.cap = cap;
  qp.has_srq = has_srq;
  call.ask_driver_to_make(Verb::kCreateQp, qp);
}

void make_srq(Call& call, Object& srq, uint32_t type, uint32_t max_wr, uint32_t max_sge) {
  srq.type = type;
  srq.cap = {.max_recv_wr = max_wr, .max_recv_sge = max_sge};
  call.ask_driver_to_make(Verb::kCreateSrq, srq);
}

void make_wq(Call& call, Object& wq, uint32_t max_wr, uint32_t max_sge) {
  wq.cap = {.max_recv_wr = max_wr, .max_recv_sge = max_sge};
  call.ask_driver_to_make(Verb::kCreateWq, wq);
}

// Any transition is allowed.
void modify_qp(Call& call, const ib_uverbs_modify_qp& request) {
  enum Bit {
    kState,
    kAccess = 3,
    kPort = 5,
    kQkey,
    kPath,
    kMtu,
    kRqPsn = 12,
    kSqPsn = 16,
    kPeer = 20
  };
  Object& qp = call.context.find(UVERBS_OBJECT_QP, request.qp_handle);
  QpAttributes& kept = qp.attributes;
  const auto keep = [&request](Bit bit, auto& member, const auto& value) {
    if (request.attr_mask & 1U << bit) member = value;
  };
  keep(kState, kept.qp_state, request.qp_state);
  keep(kAccess, kept.qp_access_flags, request.qp_access_flags);
  keep(kPort, kept.port_num, request.port_num);
  keep(kQkey, kept.qkey, request.qkey);
  keep(kPath, kept.dest, request.dest);
  keep(kMtu, kept.path_mtu, request.path_mtu);
  keep(kRqPsn, kept.rq_psn, request.rq_psn);
  keep(kSqPsn, kept.sq_psn, request.sq_psn);
  keep(kPeer, kept.dest_qp_num, request.dest_qp_num);
  call.ask_driver(Verb::kModifyQp, qp);
}

}  // namespace mock
