// The write() commands on QPs that rxe accepts.
#include <cstddef>
#include <cstring>

#include "tests/kernel/judge/scenario.h"
#include "tests/kernel/judge/uverbs.h"
#include "tests/support/verbs.h"

namespace judge {
namespace {

using MakeQpRequest = std::function<ib_uverbs_create_qp(Uverbs&)>;
using MakeTransition = std::function<ib_uverbs_modify_qp(Uverbs&)>;

DriverPart driver_part(const ib_uverbs_create_qp& request) {
  return request.is_srq ? DriverPart::qp_on_srq : DriverPart::qp;
}

// The extended request is the legacy one without `response`, and then four more members.
Request ex_create_qp(Uverbs& verbs, const ib_uverbs_create_qp& legacy, size_t size,
                     uint32_t create_flags = 0) {
  ib_uverbs_ex_create_qp request = {.create_flags = create_flags, .source_qpn = 0x4000};
  memcpy(&request, &legacy.user_handle, offsetof(ib_uverbs_ex_create_qp, comp_mask));
  return verbs.command(kExtended | IB_USER_VERBS_EX_CMD_CREATE_QP, Bytes(request).first(size),
                       sizeof(ib_uverbs_ex_create_qp_resp), driver_part(legacy));
}

void add_create_qp(const std::string& name, const MakeQpRequest& make) {
  add_by_both_routes("create_qp_" + name, [=](Stage& stage) {
    Uverbs verbs(stage);
    const ib_uverbs_create_qp request = make(verbs);
    return verbs.command(IB_USER_VERBS_CMD_CREATE_QP, request, sizeof(ib_uverbs_create_qp_resp),
                         driver_part(request));
  });
  add_by_both_routes("ex_create_qp_" + name, [=](Stage& stage) {
    Uverbs verbs(stage);
    return ex_create_qp(verbs, make(verbs), sizeof(ib_uverbs_ex_create_qp));
  });
}

Request ex_modify_qp(Uverbs& verbs, const ib_uverbs_modify_qp& base,
                     size_t response_size = sizeof(ib_uverbs_ex_modify_qp_resp)) {
  struct {
    uint8_t base[sizeof(ib_uverbs_modify_qp)];
    uint32_t rate_limit, reserved;
  } request = {.rate_limit = 1000};
  memcpy(request.base, &base, sizeof base);
  return verbs.command(kExtended | IB_USER_VERBS_EX_CMD_MODIFY_QP, request, response_size);
}

void add_modify_qp(const std::string& name, const MakeTransition& make,
                   Validity validity = Validity::accepted) {
  const auto legacy = [=](Stage& stage) {
    Uverbs verbs(stage);
    return verbs.command(IB_USER_VERBS_CMD_MODIFY_QP, make(verbs));
  };
  const auto extended = [=](Stage& stage) {
    Uverbs verbs(stage);
    return ex_modify_qp(verbs, make(verbs));
  };
  add_by_both_routes("modify_qp_" + name, legacy, validity);
  add_by_both_routes("ex_modify_qp_" + name, extended, validity);
}

ib_uverbs_modify_qp step(Uverbs& verbs, ibv_qp_type type, ibv_qp_state from, ibv_qp_state to) {
  return verbs.transition(verbs.new_qp(type, from), type, to);
}

void add_step(const std::string& name, ibv_qp_type type, ibv_qp_state from, ibv_qp_state to) {
  add_modify_qp(name, [=](Uverbs& verbs) { return step(verbs, type, from, to); });
}

ib_uverbs_attach_mcast membership(Uverbs& verbs) {
  ib_uverbs_attach_mcast request = {.qp_handle = verbs.new_qp(IBV_QPT_UD, IBV_QPS_INIT)};
  map_address(request.gid, htonl(kGroup));
  return request;
}

// rxe takes a user's work from the mapped queue, so only the core reads these requests.
void add_post_send(const std::string& name, ibv_qp_type type, ib_uverbs_wr_opcode opcode) {
  const auto prepare = [=](Stage& stage) {
    Uverbs verbs(stage);
    struct {
      uint64_t response;
      uint32_t qp_handle, wr_count, sge_count, wqe_size;
      ib_uverbs_send_wr work;
      uint64_t beyond_the_struct;
      ib_uverbs_sge used, spare;
    } request = {.qp_handle = verbs.new_qp(type, IBV_QPS_RTS),
                 .wr_count = 1,
                 .sge_count = 2,
                 .wqe_size = sizeof request.work + sizeof request.beyond_the_struct,
                 .work = {.wr_id = kCookie, .num_sge = 1, .opcode = opcode},
                 .used = {stage.device_memory(), 8, 1}};
    if (type == IBV_QPT_UD) request.work.wr.ud.ah = verbs.new_ah();
    return verbs.command(IB_USER_VERBS_CMD_POST_SEND, request, sizeof(ib_uverbs_post_send_resp));
  };
  add_by_both_routes("post_send_" + name, prepare,
                     type == IBV_QPT_UD ? Validity::accepted_in_the_guest : Validity::accepted);
}

}  // namespace

CASES(create_qp) {
  add_create_qp("rc", [](Uverbs& verbs) { return verbs.qp_request(IBV_QPT_RC); });
  add_create_qp("ud", [](Uverbs& verbs) { return verbs.qp_request(IBV_QPT_UD); });
  add_create_qp("on_srq", [](Uverbs& verbs) {
    ib_uverbs_create_qp request = verbs.qp_request();
    request.is_srq = 1;
    request.srq_handle = verbs.new_srq();
    request.max_recv_wr = request.max_recv_sge = 0;
    return request;
  });
  add_by_both_routes("ex_create_qp_short", [](Stage& stage) {
    Uverbs verbs(stage);
    return ex_create_qp(verbs, verbs.qp_request(),
                        offsetof(ib_uverbs_ex_create_qp, rwq_ind_tbl_handle));
  });
  const auto source_qpn = [](Stage& stage) {
    Uverbs verbs(stage);
    return ex_create_qp(verbs, verbs.qp_request(IBV_QPT_UD), sizeof(ib_uverbs_ex_create_qp),
                        IBV_QP_CREATE_SOURCE_QPN);
  };
  add_by_both_routes("ex_create_qp_source_qpn", source_qpn, Validity::refused_by_rxe);
}

CASES(modify_qp) {
  add_step("rc_to_init", IBV_QPT_RC, IBV_QPS_RESET, IBV_QPS_INIT);
  add_step("ud_to_init", IBV_QPT_UD, IBV_QPS_RESET, IBV_QPS_INIT);
  add_step("rc_to_rtr", IBV_QPT_RC, IBV_QPS_INIT, IBV_QPS_RTR);
  add_step("rc_to_rts", IBV_QPT_RC, IBV_QPS_RTR, IBV_QPS_RTS);
  add_step("uc_to_error", IBV_QPT_UC, IBV_QPS_RTR, IBV_QPS_ERR);
  // For unicast, RoCE puts the route's hop limit in place of the caller's.
  add_modify_qp("uc_to_a_group", [](Uverbs& verbs) {
    ib_uverbs_modify_qp request = step(verbs, IBV_QPT_UC, IBV_QPS_INIT, IBV_QPS_RTR);
    map_address(request.dest.dgid, htonl(kGroup));
    return request;
  });
  add_by_both_routes("ex_modify_qp_without_response", [](Stage& stage) {
    Uverbs verbs(stage);
    return ex_modify_qp(verbs, step(verbs, IBV_QPT_RC, IBV_QPS_RESET, IBV_QPS_INIT), 0);
  });
  add_modify_qp("current_state", [](Uverbs& verbs) {
    ib_uverbs_modify_qp request = step(verbs, IBV_QPT_RC, IBV_QPS_RTS, IBV_QPS_RTS);
    request.attr_mask = IBV_QP_STATE | IBV_QP_CUR_STATE | IBV_QP_PATH_MIG_STATE;
    request.cur_qp_state = IBV_QPS_RTS;
    return request;
  });
  add_modify_qp("without_state", [](Uverbs& verbs) {
    ib_uverbs_modify_qp request = step(verbs, IBV_QPT_RC, IBV_QPS_INIT, IBV_QPS_INIT);
    request.attr_mask = IBV_QP_ACCESS_FLAGS;
    return request;
  });
  add_modify_qp("drain", [](Uverbs& verbs) {
    ib_uverbs_modify_qp request = step(verbs, IBV_QPT_UD, IBV_QPS_RTS, IBV_QPS_SQD);
    request.attr_mask |= IBV_QP_EN_SQD_ASYNC_NOTIFY;
    return request;
  });

  const auto without_grh = [](Uverbs& verbs) {
    ib_uverbs_modify_qp request = step(verbs, IBV_QPT_RC, IBV_QPS_INIT, IBV_QPS_RTR);
    request.dest.is_global = 0;
    return request;
  };
  add_modify_qp("without_grh", without_grh, Validity::refused_by_rxe);
  const auto alternate_path = [](Uverbs& verbs) {
    ib_uverbs_modify_qp request = step(verbs, IBV_QPT_RC, IBV_QPS_INIT, IBV_QPS_INIT);
    request.attr_mask = IBV_QP_ALT_PATH;
    request.alt_dest = request.dest;
    request.alt_port_num = support::kPort;
    return request;
  };
  add_modify_qp("alternate_path", alternate_path, Validity::refused_by_rxe);
  const auto rate_limit = [](Stage& stage) {
    Uverbs verbs(stage);
    ib_uverbs_modify_qp request = step(verbs, IBV_QPT_RC, IBV_QPS_INIT, IBV_QPS_INIT);
    request.attr_mask = IBV_QP_RATE_LIMIT;
    return ex_modify_qp(verbs, request);
  };
  add_by_both_routes("ex_modify_qp_rate_limit", rate_limit, Validity::refused_by_rxe);
}

CASES(other_qp_commands) {
  add_by_both_routes("query_qp", [](Stage& stage) {
    Uverbs verbs(stage);
    const ib_uverbs_query_qp request = {.qp_handle = verbs.new_qp(IBV_QPT_RC, IBV_QPS_RTS),
                                        .attr_mask = IBV_QP_STATE};
    return verbs.command(IB_USER_VERBS_CMD_QUERY_QP, request, sizeof(ib_uverbs_query_qp_resp));
  });
  add_by_both_routes("destroy_qp", [](Stage& stage) {
    Uverbs verbs(stage);
    return verbs.command(IB_USER_VERBS_CMD_DESTROY_QP,
                         ib_uverbs_destroy_qp{.qp_handle = verbs.new_qp()},
                         sizeof(ib_uverbs_destroy_qp_resp));
  });
  add_by_both_routes("attach_mcast", [](Stage& stage) {
    Uverbs verbs(stage);
    const ib_uverbs_attach_mcast request = membership(verbs);
    const Bytes bytes(request);
    stage.observe([fd = verbs.fd,
                   unchanged = std::vector(bytes.data, bytes.data + bytes.size)](State& state) {
      state.add(support::send_command(fd, support::Route::write,
                                      {IB_USER_VERBS_CMD_DETACH_MCAST, unchanged}));
    });
    return verbs.command(IB_USER_VERBS_CMD_ATTACH_MCAST, request);
  });
  add_by_both_routes("detach_mcast", [](Stage& stage) {
    Uverbs verbs(stage);
    const ib_uverbs_attach_mcast request = membership(verbs);
    verbs.run(IB_USER_VERBS_CMD_ATTACH_MCAST, request);
    return verbs.command(IB_USER_VERBS_CMD_DETACH_MCAST, request);
  });
}

CASES(post_send) {
  add_by_both_routes("post_send_doorbell", [](Stage& stage) {
    Uverbs verbs(stage);
    const ib_uverbs_post_send request = {.qp_handle = verbs.new_qp(IBV_QPT_UD, IBV_QPS_RTS),
                                         .wqe_size = sizeof(ib_uverbs_send_wr)};
    return verbs.command(IB_USER_VERBS_CMD_POST_SEND, request, sizeof(ib_uverbs_post_send_resp));
  });
  add_post_send("send", IBV_QPT_RC, IB_UVERBS_WR_SEND);
  add_post_send("write_with_immediate", IBV_QPT_RC, IB_UVERBS_WR_RDMA_WRITE_WITH_IMM);
  add_post_send("atomic", IBV_QPT_RC, IB_UVERBS_WR_ATOMIC_CMP_AND_SWP);
  add_post_send("datagram", IBV_QPT_UD, IB_UVERBS_WR_SEND);
}

}  // namespace judge
