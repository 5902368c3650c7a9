// The drivers that have no methods of their own, from their handlers: cxgb4, hfi1, mthca, ocrdma,
// qedr, qib, usnic and vmw_pvrdma. erdma and siw have no conditions.
#include <infiniband/verbs.h>
#include <rdma/cxgb4-abi.h>
#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/mthca-abi.h>
#include <rdma/ocrdma-abi.h>
#include <rdma/qedr-abi.h>
#include <rdma/vmw_pvrdma-abi.h>

#include "tests/abi-model/drivers/usnic_layouts.h"
#include "tests/abi-model/rules.h"

namespace abi_test {
namespace {

Program create_qp(Driver driver, const Blob& data, uint64_t type = IBV_QPT_RC, bool srq = false) {
  std::vector<Argument> arguments{in(UVERBS_ATTR_UHW_IN, data),
                                  in(UVERBS_ATTR_CREATE_QP_TYPE, type)};
  if (srq) arguments.push_back(handle(UVERBS_ATTR_CREATE_QP_SRQ_HANDLE));
  return method(UVERBS_OBJECT_QP, UVERBS_METHOD_QP_CREATE, arguments, driver);
}

Program create_cq(Driver driver, const Blob& data, size_t response_size) {
  return legacy(IB_USER_VERBS_CMD_CREATE_CQ, ib_uverbs_create_cq{.response = kResponse} + data,
                sizeof(ib_uverbs_create_cq_resp) + response_size)
      .on(driver);
}

}  // namespace

RULES(cxgb4) {
  const auto context = [](size_t room) {
    return legacy(IB_USER_VERBS_CMD_GET_CONTEXT, ib_uverbs_get_context{kResponse},
                  sizeof(ib_uverbs_get_context_resp) + room)
        .on(Driver::Cxgb4);
  };
  rules.push_back({"cxgb4, room for a status page", context(8),
                   context(sizeof(c4iw_alloc_ucontext_resp)),
                   under("response.cxgb4", "status_page_key status_page_size")});
}

RULES(mthca) {
  const auto add = [&](const std::string& queue, Program call, const char* records) {
    const Program inherited = call;
    const Program with_memory = call.in_context(Var::ContextAnswer, 0);
    rules.push_back(
        {"mthca, an unknown card's " + queue, with_memory, inherited, under("mthca", records)});
    rules.push_back({"mthca, a mem-free card's " + queue, with_memory,
                     call.in_context(Var::ContextAnswer, 1 << 18), under("mthca", records)});
  };
  add("CQ", create_cq(Driver::Mthca, mthca_create_cq{}, sizeof(mthca_create_cq_resp)),
      "arm_db_page set_db_page arm_db_index set_db_index");
  add("QP", create_qp(Driver::Mthca, mthca_create_qp{}),
      "sq_db_page rq_db_page sq_db_index rq_db_index");
  add("SRQ",
      method(UVERBS_OBJECT_SRQ, UVERBS_METHOD_SRQ_CREATE,
             {in(UVERBS_ATTR_UHW_IN, mthca_create_srq{})}, Driver::Mthca),
      "db_index db_page");
}

RULES(ocrdma) {
  const auto qp = [](uint8_t enable) {
    return create_qp(Driver::Ocrdma, ocrdma_create_qp_ureq{.enable_dpp_cq = enable});
  };
  rules.push_back({"ocrdma, a CQ for credits", qp(0), qp(1), "ocrdma.dpp_cq_id"});
}

RULES(qedr) {
  const auto qp = [](uint64_t type, bool srq = false) {
    return create_qp(Driver::Qedr, qedr_create_qp_ureq{}, type, srq);
  };
  const std::string receive_queue = under("qedr", "rq_addr rq_len");
  const Program rc = qp(IBV_QPT_RC), initiator = qp(IBV_QPT_XRC_SEND);
  rules.push_back({"qedr, an SRQ", qp(IBV_QPT_RC, true), rc, receive_queue, "srq_handle"});
  rules.push_back({"qedr, an XRC initiator", initiator, rc, receive_queue});
  rules.push_back(
      {"qedr, an XRC target", qp(IBV_QPT_XRC_RECV), initiator, under("qedr", "sq_addr sq_len")});
}

RULES(rdmavt) {
  for (const auto& [id, text] : {std::pair{Driver::Hfi1, "hfi1"}, {Driver::Qib, "qib"}}) {
    const Driver driver = id;
    const std::string name = text;
    const auto srq = [=](uint32_t mask, size_t data_size) {
      return legacy(IB_USER_VERBS_CMD_MODIFY_SRQ,
                    ib_uverbs_modify_srq{.attr_mask = mask} + Blob(kTarget).sized(data_size))
          .mapping(kTarget, zeros(8))
          .on(driver);
    };
    const std::string mapping = name + ".offset_addr offset_addr.offset";
    const Program resize = srq(IBV_SRQ_MAX_WR, 8);
    rules.push_back({name + ", resizing an SRQ", srq(0, 8), resize, "max_wr " + mapping});
    rules.push_back({name + ", half an address", srq(IBV_SRQ_MAX_WR, 4), resize, mapping});
    rules.push_back({name + ", room for an offset", create_cq(driver, {}, 4),
                     create_cq(driver, {}, 8), "response." + name + ".offset"});
  }
}

RULES(usnic) {
  const auto qp = [](usnic::Transport transport) {
    return create_qp(Driver::Usnic, usnic::CreateQp{{transport}}, IBV_QPT_UD);
  };
  const Program unknown = qp(usnic::kUnknown);
  rules.push_back(
      {"usnic, a port", unknown, qp(usnic::kRoceCustom), "usnic.spec.usnic_roce.port_num"});
  rules.push_back({"usnic, a socket", unknown, qp(usnic::kIpv4Udp), "usnic.spec.udp.sock_fd"});
}

RULES(vmw_pvrdma) {
  const auto qp = [](bool srq) {
    return create_qp(Driver::VmwPvrdma, pvrdma_create_qp{}, IBV_QPT_RC, srq);
  };
  rules.push_back({"vmw_pvrdma, an SRQ", qp(true), qp(false),
                   under("vmw_pvrdma", "rbuf_addr rbuf_size"), "srq_handle"});
}

}  // namespace abi_test
