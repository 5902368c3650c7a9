// The write() commands that rxe accepts, but for those on QPs.
#include "tests/kernel/judge/rxe_datagram.h"
#include "tests/kernel/judge/scenario.h"
#include "tests/kernel/judge/uverbs.h"
#include "tests/support/verbs.h"

namespace judge {
namespace {

void add_destroy(const std::string& name, uint32_t opcode, uint32_t (Uverbs::*make)(),
                 Validity validity = Validity::accepted) {
  const auto prepare = [=](Stage& stage) {
    Uverbs verbs(stage);
    const uint32_t handle = (verbs.*make)();
    return verbs.command(opcode, handle);
  };
  add_by_both_routes(name, prepare, validity);
}

void add_rereg_mr(const std::string& name, uint32_t flags, Validity validity) {
  const auto prepare = [=](Stage& stage) {
    Uverbs verbs(stage);
    const uint64_t start = stage.device_memory();
    const ib_uverbs_rereg_mr request = {.mr_handle = verbs.new_mr(),
                                        .flags = flags,
                                        .start = start,
                                        .length = kRegionLength,
                                        .hca_va = start,
                                        .pd_handle = verbs.new_pd(),
                                        .access_flags = IBV_ACCESS_LOCAL_WRITE | kRemoteAccess};
    return verbs.command(IB_USER_VERBS_CMD_REREG_MR, request, sizeof(ib_uverbs_rereg_mr_resp));
  };
  add_by_both_routes("rereg_mr_" + name, prepare, validity);
}

void add_modify_srq(const std::string& name, uint32_t mask) {
  add_by_both_routes("modify_srq_" + name, [=](Stage& stage) {
    Uverbs verbs(stage);
    const ib_uverbs_modify_srq request = {verbs.new_srq(), mask, 2 * kQueueDepth, 3};
    return verbs.command(IB_USER_VERBS_CMD_MODIFY_SRQ, request, 0, DriverPart::modify_srq);
  });
}

Request ah_command(Uverbs& verbs, const ib_uverbs_create_ah& request) {
  return verbs.command(IB_USER_VERBS_CMD_CREATE_AH, request, sizeof(ib_uverbs_create_ah_resp),
                       DriverPart::ah);
}

Request create_ah(Stage& stage) {
  Uverbs verbs(stage);
  ib_uverbs_create_ah request = verbs.ah_request();
  if (!on_rxe()) return ah_command(verbs, request);

  const RxeDatagram sender(verbs, verbs.cq());
  map_address(request.attr.grh.dgid, htonl(kGroup));
  const Request created = ah_command(verbs, request);
  stage.observe([sender, answer = verbs.driver_response](State& state) {
    add_headers_on_the_wire(sender, as<rxe_create_ah_resp>(answer).ah_num, state);
  });
  return created;
}

Request req_notify_cq(Stage& stage) {
  Uverbs verbs(stage);
  const int channel = verbs.new_channel();
  const uint32_t cq = verbs.new_cq(channel);
  if (on_rxe()) {
    const RxeDatagram sender(verbs, cq);
    verbs.new_ah();
    stage.observe([=, ah = as<rxe_create_ah_resp>(verbs.driver_response).ah_num](State& state) {
      state.add(sender.send(ah) && readable(channel, kObserveMilliseconds));
    });
  }
  return verbs.command(IB_USER_VERBS_CMD_REQ_NOTIFY_CQ, ib_uverbs_req_notify_cq{cq, 0});
}

}  // namespace

CASES(device) {
  add_by_both_routes("get_context", [](Stage& stage) {
    return Uverbs(stage, Uverbs::without_context)
        .command(IB_USER_VERBS_CMD_GET_CONTEXT, ib_uverbs_get_context{},
                 sizeof(ib_uverbs_get_context_resp), DriverPart::context);
  });
  add_by_both_routes("query_device", [](Stage& stage) {
    return Uverbs(stage).command(IB_USER_VERBS_CMD_QUERY_DEVICE, ib_uverbs_query_device{},
                                 sizeof(ib_uverbs_query_device_resp));
  });
  add_by_both_routes("ex_query_device", [](Stage& stage) {
    return Uverbs(stage).command(kExtended | IB_USER_VERBS_EX_CMD_QUERY_DEVICE,
                                 ib_uverbs_ex_query_device{},
                                 sizeof(ib_uverbs_ex_query_device_resp));
  });
  add_by_both_routes("ex_query_device_long", [](Stage& stage) {
    const uint64_t with_tail[3] = {};
    return Uverbs(stage).command(kExtended | IB_USER_VERBS_EX_CMD_QUERY_DEVICE, with_tail,
                                 sizeof(ib_uverbs_ex_query_device_resp) + 32);
  });
  add_by_both_routes("query_port", [](Stage& stage) {
    return Uverbs(stage).command(IB_USER_VERBS_CMD_QUERY_PORT,
                                 ib_uverbs_query_port{.port_num = support::kPort},
                                 sizeof(ib_uverbs_query_port_resp));
  });
}

CASES(memory) {
  add_by_both_routes("alloc_pd", [](Stage& stage) {
    return Uverbs(stage).command(IB_USER_VERBS_CMD_ALLOC_PD, ib_uverbs_alloc_pd{},
                                 sizeof(ib_uverbs_alloc_pd_resp), DriverPart::pd);
  });
  add_destroy("dealloc_pd", IB_USER_VERBS_CMD_DEALLOC_PD, &Uverbs::new_pd);
  add_by_both_routes("reg_mr", [](Stage& stage) {
    Uverbs verbs(stage);
    return verbs.command(IB_USER_VERBS_CMD_REG_MR, verbs.mr_request(),
                         sizeof(ib_uverbs_reg_mr_resp), DriverPart::mr);
  });
  add_rereg_mr("pd", IBV_REREG_MR_CHANGE_PD, Validity::accepted);
  add_rereg_mr("access", IBV_REREG_MR_CHANGE_ACCESS, Validity::accepted);
  add_rereg_mr("translation", IBV_REREG_MR_CHANGE_TRANSLATION, Validity::refused_by_rxe);
  add_destroy("dereg_mr", IB_USER_VERBS_CMD_DEREG_MR, &Uverbs::new_mr);
  add_by_both_routes("alloc_mw", [](Stage& stage) {
    Uverbs verbs(stage);
    const ib_uverbs_alloc_mw request = {.pd_handle = verbs.pd(), .mw_type = IBV_MW_TYPE_1};
    return verbs.command(IB_USER_VERBS_CMD_ALLOC_MW, request, sizeof(ib_uverbs_alloc_mw_resp));
  });
  add_destroy("dealloc_mw", IB_USER_VERBS_CMD_DEALLOC_MW, &Uverbs::new_mw);
}

CASES(address_handles) {
  add_by_both_routes("create_ah", create_ah);
  const auto without_grh = [](Stage& stage) {
    Uverbs verbs(stage);
    ib_uverbs_create_ah request = verbs.ah_request();
    request.attr.is_global = 0;
    return ah_command(verbs, request);
  };
  add_by_both_routes("create_ah_without_grh", without_grh, Validity::refused_by_rxe);
  add_destroy("destroy_ah", IB_USER_VERBS_CMD_DESTROY_AH, &Uverbs::new_ah,
              Validity::accepted_in_the_guest);
}

CASES(completion_queues) {
  add_by_both_routes("create_comp_channel", [](Stage& stage) {
    return Uverbs(stage).command(IB_USER_VERBS_CMD_CREATE_COMP_CHANNEL,
                                 ib_uverbs_create_comp_channel{},
                                 sizeof(ib_uverbs_create_comp_channel_resp));
  });
  add_by_both_routes("create_cq", [](Stage& stage) {
    Uverbs verbs(stage);
    const ib_uverbs_create_cq request = {.user_handle = kCookie,
                                         .cqe = kQueueDepth,
                                         .comp_channel = static_cast<int>(verbs.new_channel())};
    return verbs.command(IB_USER_VERBS_CMD_CREATE_CQ, request, sizeof(ib_uverbs_create_cq_resp),
                         DriverPart::cq);
  });
  add_by_both_routes("ex_create_cq", [](Stage& stage) {
    const ib_uverbs_ex_create_cq request = {
        .user_handle = kCookie, .cqe = kQueueDepth, .comp_channel = -1};
    return Uverbs(stage).command(kExtended | IB_USER_VERBS_EX_CMD_CREATE_CQ, request,
                                 sizeof(ib_uverbs_ex_create_cq_resp), DriverPart::cq);
  });
  add_by_both_routes("resize_cq", [](Stage& stage) {
    Uverbs verbs(stage);
    const ib_uverbs_resize_cq request = {.cq_handle = verbs.cq(), .cqe = 2 * kQueueDepth + 1};
    return verbs.command(IB_USER_VERBS_CMD_RESIZE_CQ, request, sizeof(ib_uverbs_resize_cq_resp),
                         DriverPart::resize_cq);
  });
  add_by_both_routes("req_notify_cq", req_notify_cq);
  add_by_both_routes("destroy_cq", [](Stage& stage) {
    Uverbs verbs(stage);
    return verbs.command(IB_USER_VERBS_CMD_DESTROY_CQ,
                         ib_uverbs_destroy_cq{.cq_handle = verbs.cq()},
                         sizeof(ib_uverbs_destroy_cq_resp));
  });
  add_scenario("destroy_cq_in_16_bytes", [](Stage& stage) {
    Uverbs verbs(stage);
    Request request =
        verbs.command(IB_USER_VERBS_CMD_DESTROY_CQ, ib_uverbs_destroy_cq{.cq_handle = verbs.cq()},
                      sizeof(ib_uverbs_destroy_cq_resp));
    request.frame.size = 16;
    as<ib_uverbs_cmd_hdr>(request.frame).in_words = 4;
    return request;
  });
}

CASES(shared_receive_queues) {
  add_by_both_routes("create_srq", [](Stage& stage) {
    Uverbs verbs(stage);
    const ib_uverbs_create_srq request = {
        .user_handle = kCookie, .pd_handle = verbs.pd(), .max_wr = kQueueDepth, .max_sge = 1};
    return verbs.command(IB_USER_VERBS_CMD_CREATE_SRQ, request, sizeof(ib_uverbs_create_srq_resp),
                         DriverPart::srq);
  });
  for (const ibv_srq_type type : {IBV_SRQT_BASIC, IBV_SRQT_TM}) {
    const auto prepare = [=](Stage& stage) {
      Uverbs verbs(stage);
      const ib_uverbs_create_xsrq request = {.user_handle = kCookie,
                                             .srq_type = type,
                                             .pd_handle = verbs.pd(),
                                             .max_wr = kQueueDepth,
                                             .max_sge = 1,
                                             .max_num_tags = 4,
                                             .cq_handle = verbs.cq()};
      return verbs.command(IB_USER_VERBS_CMD_CREATE_XSRQ, request,
                           sizeof(ib_uverbs_create_srq_resp), DriverPart::srq);
    };
    if (type == IBV_SRQT_BASIC) {
      add_by_both_routes("create_xsrq", prepare);
    } else {
      add_by_both_routes("create_xsrq_tag_matching", prepare, Validity::refused_by_rxe);
    }
  }
  add_modify_srq("size", IBV_SRQ_MAX_WR);
  add_modify_srq("limit", IBV_SRQ_LIMIT);
  add_by_both_routes("query_srq", [](Stage& stage) {
    Uverbs verbs(stage);
    return verbs.command(IB_USER_VERBS_CMD_QUERY_SRQ,
                         ib_uverbs_query_srq{.srq_handle = verbs.new_srq()},
                         sizeof(ib_uverbs_query_srq_resp));
  });
  add_by_both_routes("destroy_srq", [](Stage& stage) {
    Uverbs verbs(stage);
    return verbs.command(IB_USER_VERBS_CMD_DESTROY_SRQ,
                         ib_uverbs_destroy_srq{.srq_handle = verbs.new_srq()},
                         sizeof(ib_uverbs_destroy_srq_resp));
  });
}

}  // namespace judge
