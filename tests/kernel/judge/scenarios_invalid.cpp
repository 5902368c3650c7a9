// Invalid requests that no single field of a valid one can make: wrong states, objects in use,
// wrong addresses, and lengths at odds with the command.
#include "tests/kernel/judge/cm.h"
#include "tests/kernel/judge/scenario.h"
#include "tests/kernel/judge/uverbs.h"
#include "tests/support/verbs.h"

namespace judge {
namespace {

void add_invalid_verb(const std::string& name, const std::function<Request(Uverbs&)>& make) {
  const auto prepare = [=](Stage& stage) {
    Uverbs verbs(stage);
    return make(verbs);
  };
  add_by_both_routes("invalid_" + name, prepare, Validity::invalid);
}

void add_invalid(const std::string& name, const Prepare& prepare) {
  add_scenario("invalid_" + name, prepare, Validity::invalid);
}

void add_invalid_mr(const std::string& name, void (*spoil)(ib_uverbs_reg_mr&)) {
  add_invalid_verb("reg_mr_" + name, [=](Uverbs& verbs) {
    ib_uverbs_reg_mr request = verbs.mr_request();
    spoil(request);
    return verbs.command(IB_USER_VERBS_CMD_REG_MR, request, sizeof(ib_uverbs_reg_mr_resp));
  });
}

void add_invalid_step(const std::string& name, ibv_qp_state from, ibv_qp_state to,
                      uint32_t toggled = 0) {
  add_invalid_verb("modify_qp_" + name, [=](Uverbs& verbs) {
    ib_uverbs_modify_qp request = verbs.transition(verbs.new_qp(IBV_QPT_RC, from), IBV_QPT_RC, to);
    request.attr_mask ^= toggled;
    return verbs.command(IB_USER_VERBS_CMD_MODIFY_QP, request);
  });
}

void add_invalid_method(const std::string& name, void (*spoil)(support::Method&)) {
  add_invalid("method_" + name, [=](Stage& stage) {
    Uverbs verbs(stage);
    support::Method call = method_of(UVERBS_OBJECT_DEVICE, UVERBS_METHOD_QUERY_PORT);
    call.out(UVERBS_ATTR_QUERY_PORT_RESP, stage.output(sizeof(ib_uverbs_query_port_resp_ex)));
    spoil(call);
    return verbs.method(call);
  });
}

ib_uverbs_attr& add_port(support::Method& call) {
  return call.constant(UVERBS_ATTR_QUERY_PORT_PORT_NUM, support::kPort);
}

// On an id that has only just been created.
void add_too_early(const std::string& name, const std::function<Request(const CmId&)>& make) {
  add_invalid("cm_" + name + "_too_early", [=](Stage& stage) { return make(CmId(stage)); });
}

Request disconnect(const CmId& subject) {
  return subject.command(RDMA_USER_CM_CMD_DISCONNECT, subject.id);
}

}  // namespace

CASES(invalid_verbs) {
  add_invalid_verb("second_context", [](Uverbs& verbs) {
    return verbs.command(IB_USER_VERBS_CMD_GET_CONTEXT, ib_uverbs_get_context{},
                         sizeof(ib_uverbs_get_context_resp), DriverPart::context);
  });
  add_by_both_routes(
      "invalid_pd_without_context",
      [](Stage& stage) {
        return Uverbs(stage, Uverbs::without_context)
            .command(IB_USER_VERBS_CMD_ALLOC_PD, ib_uverbs_alloc_pd{},
                     sizeof(ib_uverbs_alloc_pd_resp), DriverPart::pd);
      },
      Validity::invalid);
  add_invalid_verb("short_request", [](Uverbs& verbs) {
    return verbs.command(IB_USER_VERBS_CMD_QUERY_PORT, uint64_t{0},
                         sizeof(ib_uverbs_query_port_resp));
  });
  add_invalid_verb("short_response", [](Uverbs& verbs) {
    return verbs.command(IB_USER_VERBS_CMD_QUERY_DEVICE, ib_uverbs_query_device{}, 8);
  });
  add_invalid_verb("surplus_not_zero", [](Uverbs& verbs) {
    const uint32_t request[] = {verbs.pd(), 1};
    return verbs.command(IB_USER_VERBS_CMD_DEALLOC_PD, request);
  });
  add_invalid_verb("handle_of_another_kind", [](Uverbs& verbs) {
    return verbs.command(IB_USER_VERBS_CMD_DEALLOC_PD, verbs.cq());
  });
  add_invalid_verb("destroyed_handle", [](Uverbs& verbs) {
    verbs.stage.run(verbs.command(IB_USER_VERBS_CMD_DEALLOC_PD, verbs.pd()));
    return verbs.command(IB_USER_VERBS_CMD_DEALLOC_PD, verbs.pd());
  });
  add_invalid_verb("pd_in_use", [](Uverbs& verbs) {
    verbs.new_mr();
    return verbs.command(IB_USER_VERBS_CMD_DEALLOC_PD, verbs.pd());
  });
  add_invalid_verb("cq_in_use", [](Uverbs& verbs) {
    verbs.new_qp();
    return verbs.command(IB_USER_VERBS_CMD_DESTROY_CQ,
                         ib_uverbs_destroy_cq{.cq_handle = verbs.cq()},
                         sizeof(ib_uverbs_destroy_cq_resp));
  });
  add_invalid_verb("srq_in_use", [](Uverbs& verbs) {
    ib_uverbs_create_qp qp = verbs.qp_request();
    qp.is_srq = 1;
    qp.srq_handle = verbs.new_srq();
    qp.max_recv_wr = qp.max_recv_sge = 0;
    verbs.new_qp(qp, IBV_QPS_RESET);
    return verbs.command(IB_USER_VERBS_CMD_DESTROY_SRQ,
                         ib_uverbs_destroy_srq{.srq_handle = qp.srq_handle},
                         sizeof(ib_uverbs_destroy_srq_resp));
  });
  add_invalid_verb("multicast_on_rc", [](Uverbs& verbs) {
    const ib_uverbs_attach_mcast request = {.gid = {0xff, 0x0e}, .qp_handle = verbs.new_qp()};
    return verbs.command(IB_USER_VERBS_CMD_ATTACH_MCAST, request);
  });
  add_invalid_verb("detach_unattached", [](Uverbs& verbs) {
    const ib_uverbs_detach_mcast request = {.gid = {0xff, 0x0e},
                                            .qp_handle = verbs.new_qp(IBV_QPT_UD)};
    return verbs.command(IB_USER_VERBS_CMD_DETACH_MCAST, request);
  });

  add_invalid_mr("unmapped", [](ib_uverbs_reg_mr& mr) { mr.start = mr.hca_va = 0x1000; });
  add_invalid_mr("misaligned_iova", [](ib_uverbs_reg_mr& mr) { ++mr.hca_va; });
  add_invalid_mr("remote_without_local_write",
                 [](ib_uverbs_reg_mr& mr) { mr.access_flags = IBV_ACCESS_REMOTE_WRITE; });
  add_invalid_mr("on_demand", [](ib_uverbs_reg_mr& mr) { mr.access_flags = IBV_ACCESS_ON_DEMAND; });

  add_invalid_step("reset_to_rtr", IBV_QPS_RESET, IBV_QPS_RTR);
  add_invalid_step("reset_to_error", IBV_QPS_RESET, IBV_QPS_ERR);
  add_invalid_step("init_to_rts", IBV_QPS_INIT, IBV_QPS_RTS);
  add_invalid_step("rts_to_init", IBV_QPS_RTS, IBV_QPS_INIT);
  add_invalid_step("missing_attribute", IBV_QPS_INIT, IBV_QPS_RTR, IBV_QP_RQ_PSN);
  add_invalid_step("surplus_attribute", IBV_QPS_RESET, IBV_QPS_INIT, IBV_QP_SQ_PSN);
}

CASES(invalid_methods) {
  add_invalid_method("missing_attribute", [](support::Method&) {});
  add_invalid_method("attribute_twice", [](support::Method& call) {
    add_port(call);
    add_port(call);
  });
  add_invalid_method("unknown_mandatory_attribute", [](support::Method& call) {
    add_port(call);
    call.constant(30, 0);
  });
  add_invalid_method("short_constant", [](support::Method& call) { add_port(call).len = 4; });
  add_invalid_method("second_port", [](support::Method& call) { add_port(call).data = 2; });
}

CASES(invalid_cm) {
  add_too_early("resolve_route", &CmId::resolve_route);
  add_too_early("connect", [](const CmId& subject) { return subject.connect(fresh_qp_num()); });
  add_too_early("accept", [](const CmId& subject) { return subject.accept(fresh_qp_num()); });
  add_too_early("reject", &CmId::reject);
  add_too_early("disconnect", disconnect);
  add_too_early("get_event", [](const CmId& subject) {
    const Bytes event = subject.stage->output(sizeof(rdma_ucm_event_resp));
    return subject.command(RDMA_USER_CM_CMD_GET_EVENT, event.address(), event.size);
  });
  add_too_early("join", [](const CmId& subject) {
    return subject.join(ip_address("233.252.0.1", 0), subject.stage->output(sizeof(uint32_t)));
  });
  add_invalid("cm_bind_foreign_address", [](Stage& stage) {
    return CmId(stage).bind(ip_address("203.0.113.77", kServerPort));
  });
  add_invalid("cm_bind_port_in_use", [](Stage& stage) {
    const CmPair pair(stage);
    return CmId(stage).bind(own_ipv4(kServerPort));
  });
  add_invalid("cm_bind_twice",
              [](Stage& stage) { return CmPair(stage).listener.bind(own_ipv4(kServerPort + 9)); });
  add_invalid("cm_resolve_across_families", [](Stage& stage) {
    return CmId(stage).resolve_address(own_ipv4(kClientPort), own_ipv6(kServerPort));
  });
  add_invalid("cm_listen_on_a_client", [](Stage& stage) { return CmPair(stage).client.listen(); });
  add_invalid("cm_connect_a_listener",
              [](Stage& stage) { return CmPair(stage).listener.connect(fresh_qp_num()); });
  add_invalid("cm_disconnect_unconnected",
              [](Stage& stage) { return disconnect(CmPair(stage).client); });
  add_invalid("cm_connect_twice", [](Stage& stage) {
    const CmPair pair(stage);
    pair.requested();
    return pair.client.connect(fresh_qp_num());
  });
  add_invalid("cm_accept_twice",
              [](Stage& stage) { return CmPair(stage).established().accept(fresh_qp_num()); });
  add_invalid("cm_id_of_another_descriptor", [](Stage& stage) {
    const CmId owner(stage);
    return CmId(stage, open_event_channel(stage), owner.id).listen();
  });
  add_invalid("cm_reuseaddr_when_listening", [](Stage& stage) {
    return CmPair(stage).listener.set_option(RDMA_OPTION_ID, RDMA_OPTION_ID_REUSEADDR, 0);
  });
}

}  // namespace judge
