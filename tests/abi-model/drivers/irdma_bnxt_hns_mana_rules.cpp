// From drivers/infiniband/hw/irdma, hw/bnxt_re, hw/hns and hw/mana.
#include <infiniband/verbs.h>
#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/irdma-abi.h>

#include "tests/abi-model/drivers/irdma_bnxt_hns_mana.h"
#include "tests/abi-model/rules.h"

namespace abi_test {
namespace {

constexpr uint64_t kRobustCore = 2;

// `other` is an attribute with a handle, beside the PD's.
Program qp_of_type(Driver driver, uint64_t type, const Blob& data, uint16_t other = 0) {
  std::vector<Argument> arguments{in(UVERBS_ATTR_UHW_IN, data),
                                  in(UVERBS_ATTR_CREATE_QP_TYPE, type),
                                  handle(UVERBS_ATTR_CREATE_QP_PD_HANDLE)};
  if (other != 0) arguments.push_back(handle(other));
  return method(UVERBS_OBJECT_QP, UVERBS_METHOD_QP_CREATE, arguments, driver);
}

Program qp_moved_to(Driver driver, uint8_t state, const Blob& data = {},
                    uint32_t mask = IBV_QP_STATE) {
  const ib_uverbs_ex_modify_qp request{.base = {.attr_mask = mask, .qp_state = state}};
  return extended(IB_USER_VERBS_EX_CMD_MODIFY_QP, request, data, 8, 32).on(driver);
}

}  // namespace

RULES(irdma) {
  const auto mr = [](irdma::MemoryType type) {
    return legacy(IB_USER_VERBS_CMD_REG_MR,
                  Blob(ib_uverbs_reg_mr{.response = kResponse}) + irdma_mem_reg_req{type}, 12)
        .on(Driver::Irdma);
  };
  rules.push_back({"irdma, a CQ's memory", mr(irdma::kData), mr(irdma::kCq), "irdma.cq_pages"});
  rules.push_back({"irdma, an SRQ's memory", mr(irdma::kData), mr(irdma::kSrq), "irdma.rq_pages"});
  rules.push_back({"irdma, a QP's memory", mr(irdma::kData), mr(irdma::kQp),
                   under("irdma", "rq_pages sq_pages")});

  const auto cq = [](uint64_t features) {
    return method(UVERBS_OBJECT_CQ, UVERBS_METHOD_CQ_CREATE,
                  {in(UVERBS_ATTR_UHW_IN, irdma_create_cq_req{})}, Driver::Irdma)
        .in_context(Var::ContextAnswer, features);
  };
  rules.push_back({"irdma, a separate shadow area", cq(irdma::kRtsEvent), cq(irdma::kResizableCqs),
                   "irdma.user_shadow_area"});

  const auto modify = [](uint8_t generation, uint8_t state, uint32_t mask = IBV_QP_STATE) {
    return qp_moved_to(Driver::Irdma, state, irdma_modify_qp_req{}, mask)
        .in_context(Var::ContextVersion, generation);
  };
  const std::string flush = under("irdma", "sq_flush rq_flush");
  const std::string push =
      under("response.irdma", "push_wqe_mmap_key push_db_mmap_key push_offset push_valid rsvd");
  for (const uint8_t state : {IBV_QPS_RESET, IBV_QPS_SQE, IBV_QPS_ERR}) {
    rules.push_back({"irdma, a flush", modify(2, IBV_QPS_SQD), modify(2, state), flush});
  }
  for (const uint8_t state : {IBV_QPS_INIT, IBV_QPS_RTR, IBV_QPS_RTS}) {
    rules.push_back({"irdma, a push page", modify(1, state), modify(2, state), push});
  }
  rules.push_back({"irdma, no state to flush in", modify(2, IBV_QPS_ERR, 0), modify(2, IBV_QPS_ERR),
                   flush + "qp_state"});
  rules.push_back({"irdma, no state to push in", modify(3, IBV_QPS_RTS, 0), modify(3, IBV_QPS_RTS),
                   push + "qp_state"});
}

RULES(bnxt_re) {
  const auto qp = [](uint64_t mask, uint16_t other = 0) {
    return qp_of_type(Driver::BnxtRe, IBV_QPT_RC, bnxt::CreateQp{.comp_mask = mask}, other);
  };
  const auto robust = [&](uint64_t mask) {
    return qp(mask).in_context(Var::CoreSupport, kRobustCore);
  };
  rules.push_back({"bnxt_re, an SRQ", qp(0, UVERBS_ATTR_CREATE_QP_SRQ_HANDLE), qp(0),
                   "bnxt_re.qprva", "srq_handle"});
  rules.push_back({"bnxt_re, WQEs of any size",
                   qp(0).in_context(Var::ContextVersion, bnxt::kStaticWqes),
                   qp(0).in_context(Var::ContextVersion, bnxt::kVariableWqes), "bnxt_re.sq_slots"});
  rules.push_back({"bnxt_re, a kernel that reads the mask", qp(bnxt::kFixedQueues),
                   robust(bnxt::kFixedQueues), under("bnxt_re", "comp_mask sq_npsn")});
  rules.push_back(
      {"bnxt_re, fixed queues", robust(0), robust(bnxt::kFixedQueues), "bnxt_re.sq_npsn"});

  // Debian 12's headers lack these attributes. One of length 0 counts as absent.
  constexpr uint16_t kCqBuffer = 12, kReceiveBuffer = 16, kSendBuffer = 17;
  const auto with = [](uint16_t object, const Blob& data, uint16_t buffer, size_t size) {
    return method(object, 0, {in(UVERBS_ATTR_UHW_IN, data), in(buffer, zeros(size))},
                  Driver::BnxtRe);
  };
  const auto add = [&](uint16_t object, const Blob& data, uint16_t buffer,
                       const std::string& attribute, const char* address) {
    rules.push_back({"bnxt_re, " + attribute, with(object, data, buffer, 4),
                     with(object, data, buffer, 0), address, attribute + ".type"});
  };
  add(UVERBS_OBJECT_CQ, zeros(24), kCqBuffer, "buf_umem", "bnxt_re.cq_va");
  add(UVERBS_OBJECT_QP, bnxt::CreateQp{}, kReceiveBuffer, "rq_buf_umem", "bnxt_re.qprva");
  add(UVERBS_OBJECT_QP, bnxt::CreateQp{}, kSendBuffer, "sq_buf_umem", "bnxt_re.qpsva");
}

RULES(hns) {
  const auto srq = [](uint32_t caps, size_t size = sizeof(hns::CreateSrq)) {
    const Blob data = Blob(hns::CreateSrq{.req_cap_flags = caps}).sized(size);
    return method(UVERBS_OBJECT_SRQ, UVERBS_METHOD_SRQ_CREATE, {in(UVERBS_ATTR_UHW_IN, data)},
                  Driver::Hns);
  };
  const Program recorded = srq(hns::kRecordedDoorbell);
  rules.push_back({"hns, an SRQ's doorbell", srq(0), recorded, "hns.db_addr"});
  rules.push_back({"hns, an SRQ from before req_cap_flags", srq(hns::kRecordedDoorbell, 24),
                   recorded, under("hns", "db_addr req_cap_flags")});

  const auto qp = [](uint64_t type, uint64_t mask = 0, uint16_t other = 0) {
    return qp_of_type(Driver::Hns, type, hns::CreateQp{.comp_mask = mask}, other);
  };
  const Program rc = qp(IBV_QPT_RC);
  rules.push_back({"hns, an SRQ", qp(IBV_QPT_RC, 0, UVERBS_ATTR_CREATE_QP_SRQ_HANDLE), rc,
                   "hns.db_addr", "srq_handle"});
  rules.push_back({"hns, an XRC initiator", qp(IBV_QPT_XRC_SEND), rc, "hns.db_addr"});
  rules.push_back(
      {"hns, an XRC target", qp(IBV_QPT_XRC_RECV), rc,
       under("hns", "buf_addr db_addr log_sq_bb_count log_sq_stride sdb_addr comp_mask")});
  rules.push_back(
      {"hns, congestion control", rc, qp(IBV_QPT_RC, hns::kCongestionType), "hns.cong_type_flags"});

  const Program ready = qp_moved_to(Driver::Hns, IBV_QPS_RTR);
  const std::string priority = under("response.hns", "tc_mode priority reserved");
  rules.push_back({"hns, a reset", qp_moved_to(Driver::Hns, IBV_QPS_RESET), ready, priority});
  rules.push_back({"hns, no new state", qp_moved_to(Driver::Hns, IBV_QPS_RTR, {}, 0), ready,
                   priority + "qp_state"});
}

RULES(mana) {
  const auto qp = [](uint64_t type, const Blob& data, uint16_t other = 0) {
    return qp_of_type(Driver::Mana, type, data, other);
  };
  const auto rss = [&](uint32_t key_length) {
    return qp(IBV_QPT_RAW_PACKET, mana::CreateRssQp{.rx_hash_key_len = key_length},
              UVERBS_ATTR_CREATE_QP_IND_TABLE_HANDLE);
  };
  const Program refused = qp(IBV_QPT_UD, mana::CreateRcQp{});
  rules.push_back({"mana, raw packets", refused, qp(IBV_QPT_RAW_PACKET, mana::CreateRawQp{}),
                   under("mana", "sq_buf_addr sq_buf_size port")});
  rules.push_back({"mana, RSS", refused, rss(0),
                   under("mana", "rx_hash_function rx_hash_key_len port") + "ind_table_handle"});
  rules.push_back({"mana, a hash key", rss(0), rss(40), "mana.rx_hash_key"});
  rules.push_back({"mana, RC", refused, qp(IBV_QPT_RC, mana::CreateRcQp{}),
                   under("mana", "queue_buf queue_size")});
  rules.push_back({"mana, UC", refused, qp(IBV_QPT_UC, mana::CreateUcQp{}),
                   under("mana", "queue_buf queue_size comp_mask")});
}

}  // namespace abi_test
