// Mistakes and harmless omissions made through libibverbs. These cases run on mlx4 and on rxe.
#include <cstring>

#include "tests/support/cases.h"
#include "tests/support/raw.h"
#include "tests/support/verbs.h"

using namespace support;

namespace {

struct Member {
  const char* name;  // In the report.
  ibv_qp_state step;
  int bit;
  size_t offset, size;
};

#define MEMBER(name, step, bit, member) \
  { name, IBV_QPS_##step, IBV_QP_##bit, offsetof(ibv_qp_attr, member), sizeof ibv_qp_attr{}.member }
#define SAME_NAME(step, bit, member) MEMBER(#member, step, bit, member)

// What it takes to connect an RC QP. The library itself reads the rest of the address.
const Member kMembers[] = {
    SAME_NAME(INIT, PKEY_INDEX, pkey_index),
    SAME_NAME(INIT, ACCESS_FLAGS, qp_access_flags),
    SAME_NAME(RTR, PATH_MTU, path_mtu),
    SAME_NAME(RTR, DEST_QPN, dest_qp_num),
    SAME_NAME(RTR, RQ_PSN, rq_psn),
    SAME_NAME(RTR, MAX_DEST_RD_ATOMIC, max_dest_rd_atomic),
    SAME_NAME(RTR, MIN_RNR_TIMER, min_rnr_timer),
    MEMBER("dest.sl", RTR, AV, ah_attr.sl),
    MEMBER("dest.static_rate", RTR, AV, ah_attr.static_rate),
    MEMBER("dest.hop_limit", RTR, AV, ah_attr.grh.hop_limit),
    MEMBER("dest.flow_label", RTR, AV, ah_attr.grh.flow_label),
    SAME_NAME(RTS, SQ_PSN, sq_psn),
    SAME_NAME(RTS, TIMEOUT, timeout),
    SAME_NAME(RTS, RETRY_CNT, retry_cnt),
    SAME_NAME(RTS, RNR_RETRY, rnr_retry),
    SAME_NAME(RTS, MAX_QP_RD_ATOMIC, max_rd_atomic),
};

Bytes bytes_of(ibv_qp_attr& attr, const Member& member) {
  return Bytes(attr).from(member.offset).first(member.size);
}

void connect_to_itself(const std::function<void(Transition&)>& spoil) {
  Verbs verbs;
  ibv_qp* qp = verbs.create_qp();
  for (const ibv_qp_state state : {IBV_QPS_INIT, IBV_QPS_RTR, IBV_QPS_RTS}) {
    Transition step = verbs.transition(qp, state, qp->qp_num);
    spoil(step);
    CHECK_EQ(ibv_modify_qp(qp, &step.attr, step.mask), 0);
  }
}

}  // namespace

CASE(modify_qp_selected_members_are_named) {
  for (const Member& member : kMembers) {
    expect_report(std::string("uverbs(MODIFY_QP.") + member.name + ')', "because attr_mask has");
    const unsigned before = error_count();
    connect_to_itself([&](Transition& step) {
      if (step.attr.qp_state == member.step) poison(bytes_of(step.attr, member));
    });
    CHECK_EQ(error_count() - before, 1);
  }
}

CASE(modify_qp_unselected_members_are_silent) {
  connect_to_itself([](Transition& step) {
    for (const Member& member : kMembers) {
      if ((step.mask & member.bit) == 0) poison(bytes_of(step.attr, member));
    }
    poison(step.attr.alt_ah_attr);
    poison(step.attr.cap);
    poison(step.attr.qkey);
  });
}

// libibverbs copies the GRH whatever is_global says. RoCE then refuses the address.
CASE(modify_qp_grh_without_is_global_is_silent) {
  Verbs verbs;
  ibv_qp* qp = verbs.create_qp();
  verbs.move(qp, IBV_QPS_INIT);
  Transition step = verbs.transition(qp, IBV_QPS_RTR, qp->qp_num);
  step.attr.ah_attr.is_global = 0;
  poison(step.attr.ah_attr.grh);
  ibv_modify_qp(qp, &step.attr, step.mask);
}

// As libibverbs sent it until December 2016.
CASE(modify_qp_unzeroed_command_is_silent) {
  Verbs verbs;
  ibv_qp* qp = verbs.create_qp();
  verbs.move(qp, IBV_QPS_INIT);
  ib_uverbs_modify_qp request = {};
  poison(request);
  request.qp_handle = qp->handle;
  request.attr_mask = IBV_QP_STATE;
  request.qp_state = IBV_QPS_RESET;
  CHECK_EQ(send_command(qp->context->cmd_fd, Route::write, {IB_USER_VERBS_CMD_MODIFY_QP, request}),
           0);
}

// mlx4's provider builds its address handles without the kernel, so these send the command.
CASES(create_ah) {
  const auto create = [](const std::function<void(ib_uverbs_create_ah&)>& spoil) {
    Verbs verbs;
    const ibv_ah_attr path = verbs.ah_attr();
    uint32_t response[3];
    ib_uverbs_create_ah request = {.response = address_of(response), .pd_handle = verbs.pd->handle};
    memcpy(request.attr.grh.dgid, path.grh.dgid.raw, sizeof path.grh.dgid.raw);
    request.attr.grh.sgid_index = path.grh.sgid_index;
    request.attr.is_global = 1;
    request.attr.port_num = kPort;
    spoil(request);
    send_command(verbs.context->cmd_fd, Route::write,
                 {IB_USER_VERBS_CMD_CREATE_AH, request, response});
  };
  add_case("create_ah_static_rate_is_named", [create] {
    expect_report("uverbs(CREATE_AH.attr.static_rate)");
    create([](ib_uverbs_create_ah& request) { poison(request.attr.static_rate); });
  });
  add_case("create_ah_reserved_members_are_silent", [create] {
    create([](ib_uverbs_create_ah& request) {
      poison(request.reserved);
      poison(request.attr.reserved);
      poison(request.attr.grh.reserved);
    });
  });
}

// The library picks the native method or the write() command, by what the kernel has.
CASE(create_cq_comp_vector_is_named) {
  Verbs verbs;
  int vector = 0;
  poison(vector);
  expect_error(".comp_vector) points to uninitialised");
  ibv_cq* cq = ibv_create_cq(verbs.context, 8, nullptr, nullptr, vector);
  CHECK(cq != nullptr);
  ibv_destroy_cq(cq);
}

CASE(reg_mr_contents_are_silent) {
  Verbs verbs;
  static char memory[64];
  poison(memory);
  verbs.register_memory(memory);
}

CASE(query_qp_mask_is_named_and_its_answer_is_defined) {
  Verbs verbs;
  ibv_qp* qp = verbs.connected_pair().a;
  ibv_qp_attr attr;
  ibv_qp_init_attr init_attr;
  int mask = IBV_QP_STATE | IBV_QP_TIMEOUT;
  poison(Bytes(mask).from(1).first(1));
  expect_report("uverbs(QUERY_QP.attr_mask)");
  CHECK_EQ(ibv_query_qp(qp, &attr, mask, &init_attr), 0);
  CHECK_EQ(attr.timeout, 14);
}

CASE(modify_srq_follows_its_mask) {
  Verbs verbs;
  ibv_srq_init_attr init_attr;
  memset(&init_attr, 0, sizeof init_attr);
  init_attr.attr = {.max_wr = 16, .max_sge = 1};
  ibv_srq* srq = ibv_create_srq(verbs.pd, &init_attr);
  CHECK(srq != nullptr);
  ibv_srq_attr attr = {.srq_limit = 2};
  poison(attr.max_wr);
  CHECK_EQ(ibv_modify_srq(srq, &attr, IBV_SRQ_LIMIT), 0);
  CHECK_EQ(error_count(), 0);
  poison(attr.srq_limit);
  expect_report("uverbs(MODIFY_SRQ.srq_limit)");
  CHECK_EQ(ibv_modify_srq(srq, &attr, IBV_SRQ_LIMIT), 0);
  ibv_destroy_srq(srq);
}
