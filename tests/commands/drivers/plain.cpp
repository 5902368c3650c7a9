// The drivers that have no methods of their own: cxgb4, erdma, hfi1, mthca, ocrdma, qedr, qib, siw,
// usnic and vmw_pvrdma. Requests are as Linux 7.3 reads them. Of a response, what 6.12 and 7.3 both
// write counts.
#include <rdma/cxgb4-abi.h>
#include <rdma/mthca-abi.h>
#include <rdma/ocrdma-abi.h>
#include <rdma/qedr-abi.h>
#include <rdma/siw-abi.h>
#include <rdma/vmw_pvrdma-abi.h>

#include "tests/abi-model/drivers/erdma_layouts.h"
#include "tests/abi-model/drivers/usnic_layouts.h"
#include "tests/commands/driver_sweep.h"
#include "tests/commands/output.h"

using namespace commands;

namespace {

constexpr Vendor kCxgb4{RDMA_DRIVER_CXGB4, "cxgb4"}, kErdma{erdma::kDriverId, "erdma"},
    kHfi1{RDMA_DRIVER_HFI1, "hfi1"}, kMthca{RDMA_DRIVER_MTHCA, "mthca"},
    kOcrdma{RDMA_DRIVER_OCRDMA, "ocrdma"}, kQedr{RDMA_DRIVER_QEDR, "qedr"},
    kQib{RDMA_DRIVER_QIB, "qib"}, kSiw{RDMA_DRIVER_SIW, "siw"}, kUsnic{RDMA_DRIVER_USNIC, "usnic"},
    kPvrdma{RDMA_DRIVER_VMW_PVRDMA, "vmw_pvrdma"};

// A command with a core request that is beside the point.
struct Verb {
  uint32_t command;
  Bytes request;
  size_t response_size;
};

template <typename Request>
const Request kZeros = {};
const ib_uverbs_create_qp kRc = {.qp_type = IB_UVERBS_QPT_RC};
const ib_uverbs_create_qp kRcOnSrq = {
    .srq_handle = kUnseen, .qp_type = IB_UVERBS_QPT_RC, .is_srq = 1};
const ib_uverbs_create_qp kXrcInitiator = {.qp_type = IB_UVERBS_QPT_XRC_INI};
const ib_uverbs_create_qp kXrcTarget = {.qp_type = IB_UVERBS_QPT_XRC_TGT};

Verb qp(const ib_uverbs_create_qp& request) {
  return {IB_USER_VERBS_CMD_CREATE_QP, request, sizeof(ib_uverbs_create_qp_resp)};
}

const Verb kContext{IB_USER_VERBS_CMD_GET_CONTEXT, kZeros<ib_uverbs_get_context>, 8},
    kDevice{kExtended | IB_USER_VERBS_EX_CMD_QUERY_DEVICE, kZeros<ib_uverbs_ex_query_device>,
            sizeof(ib_uverbs_ex_query_device_resp)},
    kPd{IB_USER_VERBS_CMD_ALLOC_PD, kZeros<ib_uverbs_alloc_pd>, 4},
    kMr{IB_USER_VERBS_CMD_REG_MR, kZeros<ib_uverbs_reg_mr>, 12},
    kCq{IB_USER_VERBS_CMD_CREATE_CQ, kZeros<ib_uverbs_create_cq>, 8},
    kResize{IB_USER_VERBS_CMD_RESIZE_CQ, kZeros<ib_uverbs_resize_cq>, 8},
    kSrq{IB_USER_VERBS_CMD_CREATE_SRQ, kZeros<ib_uverbs_create_srq>, 16}, kQp = qp(kRc);

// A request as a newer provider would send it, with more at its end.
template <typename Request>
struct Longer : Request {
  uint64_t tail = 0;
};

void uses(const Vendor& vendor, const Verb& verb, Bytes data, const Fields& used) {
  vendor.sweep(verb.command, verb.request, verb.response_size, data, used);
}

void writes(const Vendor& vendor, const Verb& verb, size_t size, Bytes data = {}) {
  vendor.expect_wrote(verb.command, verb.request, verb.response_size, size, data);
}

// The context's answer tells the two kinds of card apart.
Vendor mthca_card(bool mem_free) {
  mthca_alloc_ucontext_resp response = {.uarc_size = mem_free ? 1U << 18 : 0};
  return kMthca.in_context({}, response);
}

}  // namespace

// ib_no_udata_io wants zeros.
SCENARIO(write, EX_QUERY_DEVICE, plain_drivers) {
  struct {
    uint64_t tail[2];
  } d = {};
  for (const Vendor& vendor :
       {kCxgb4, kErdma, kHfi1, kMthca, kOcrdma, kQedr, kQib, kSiw, kUsnic, kPvrdma}) {
    uses(vendor, kDevice, d, MEMBERS(d, tail));
  }
}

SCENARIO(write, GET_CONTEXT, qedr) {
  Longer<qedr_alloc_ucontext_req> d = {};
  uses(kQedr, kContext, d, MEMBERS(d, context_flags, tail));
}

// Their providers send a request that no handler copies.
SCENARIO(write, ALLOC_PD, qedr_and_ocrdma) {
  uses(kQedr, kPd, Longer<qedr_alloc_pd_ureq>{}, {});
  uses(kOcrdma, kPd, Longer<ocrdma_alloc_pd_ureq>{}, {});
}

SCENARIO(write, REG_MR, siw) {
  Longer<siw_ureq_reg_mr> d = {};
  uses(kSiw, kMr, d, MEMBERS(d, stag_key, tail));
}

SCENARIO(write, REG_MR, mthca) {
  Longer<mthca_reg_mr> d = {};
  uses(kMthca, kMr, d, MEMBERS(d, tail));
}

SCENARIO(write, CREATE_CQ, cxgb4) {
  uses(kCxgb4, kCq, Longer<c4iw_create_cq>{}, {});
}

SCENARIO(write, CREATE_CQ, erdma) {
  Longer<erdma::CreateQueue> d = {};
  uses(kErdma, kCq, d, MEMBERS(d, db_record_va, qbuf_va, qbuf_len, tail));
}

SCENARIO(write, CREATE_CQ, mthca) {
  Longer<mthca_create_cq> d = {};
  const Fields always = MEMBERS(d, lkey, pdn, tail);
  uses(mthca_card(false), kCq, d, always);
  uses(mthca_card(true), kCq, d,
       always + MEMBERS(d, arm_db_page, set_db_page, arm_db_index, set_db_index));
}

SCENARIO(write, CREATE_CQ, ocrdma) {
  Longer<ocrdma_create_cq_ureq> d = {};
  uses(kOcrdma, kCq, d, MEMBERS(d, dpp_cq, tail));
}

SCENARIO(write, CREATE_CQ, qedr) {
  Longer<qedr_create_cq_ureq> d = {};
  uses(kQedr, kCq, d, MEMBERS(d, addr, len, tail));
}

SCENARIO(write, CREATE_CQ, vmw_pvrdma) {
  Longer<pvrdma_create_cq> d = {};
  uses(kPvrdma, kCq, d, MEMBERS(d, buf_addr, buf_size, tail));
}

SCENARIO(write, RESIZE_CQ, mthca) {
  Longer<mthca_resize_cq> d = {};
  uses(kMthca, kResize, d, MEMBERS(d, lkey, tail));
}

SCENARIO(write, CREATE_SRQ, mthca) {
  Longer<mthca_create_srq> d = {};
  uses(mthca_card(false), kSrq, d, MEMBERS(d, lkey, tail));
  uses(mthca_card(true), kSrq, d, MEMBERS(d, lkey, db_index, db_page, tail));
}

SCENARIO(write, CREATE_SRQ, qedr) {
  Longer<qedr_create_srq_ureq> d = {};
  uses(kQedr, kSrq, d, MEMBERS(d, prod_pair_addr, srq_addr, srq_len, tail));
}

SCENARIO(write, CREATE_SRQ, vmw_pvrdma) {
  Longer<pvrdma_create_srq> d = {};
  uses(kPvrdma, kSrq, d, MEMBERS(d, buf_addr, buf_size, tail));
}

SCENARIO(write, MODIFY_SRQ, rdmavt) {
  uint64_t offset = 0;
  struct {
    uint64_t offset_addr, tail;
  } d = {address_of(offset)};
  const ib_uverbs_modify_srq resize = {kUnseen, 1}, arm = {kUnseen, 2};
  for (const Vendor& vendor : {kHfi1, kQib}) {
    uses(vendor, {IB_USER_VERBS_CMD_MODIFY_SRQ, resize, 0}, d, MEMBERS(d, offset_addr));
    uses(vendor, {IB_USER_VERBS_CMD_MODIFY_SRQ, arm, 0}, d, {});
  }
}

SCENARIO(write, CREATE_QP, erdma) {
  Longer<erdma::CreateQueue> d = {};
  uses(kErdma, kQp, d, MEMBERS(d, db_record_va, qbuf_va, qbuf_len, tail));
}

SCENARIO(write, CREATE_QP, mthca) {
  Longer<mthca_create_qp> d = {};
  const Fields always = MEMBERS(d, lkey, tail);
  const Fields all = always + MEMBERS(d, sq_db_page, rq_db_page, sq_db_index, rq_db_index);
  uses(mthca_card(false), kQp, d, always);
  uses(mthca_card(true), kQp, d, all);
  uses(mthca_card(true), qp(kRcOnSrq), d, all);
}

SCENARIO(write, CREATE_QP, ocrdma) {
  Longer<ocrdma_create_qp_ureq> d = {};
  uses(kOcrdma, kQp, d, MEMBERS(d, enable_dpp_cq, tail));
  d.enable_dpp_cq = 1;
  uses(kOcrdma, kQp, d, MEMBERS(d, enable_dpp_cq, dpp_cq_id, tail));
}

SCENARIO(write, CREATE_QP, qedr) {
  Longer<qedr_create_qp_ureq> d = {};
  const Fields sending = MEMBERS(d, sq_addr, sq_len, tail);
  uses(kQedr, kQp, d, sending + MEMBERS(d, rq_addr, rq_len));
  uses(kQedr, qp(kRcOnSrq), d, sending);
  uses(kQedr, qp(kXrcInitiator), d, sending);
  uses(kQedr, qp(kXrcTarget), d, {});
}

SCENARIO(write, CREATE_QP, usnic) {
  Longer<usnic::CreateQp> d = {};
  d.spec.trans_type = usnic::kRoceCustom;
  uses(kUsnic, kQp, d, MEMBERS(d, spec.trans_type, spec.usnic_roce.port_num, tail));
  d.spec.trans_type = usnic::kIpv4Udp;
  uses(kUsnic, kQp, d, MEMBERS(d, spec.trans_type, spec.udp.sock_fd, tail));
}

SCENARIO(write, CREATE_QP, vmw_pvrdma) {
  Longer<pvrdma_create_qp> d = {};
  const Fields always = MEMBERS(d, sbuf_addr, sbuf_size, tail);
  uses(kPvrdma, kQp, d, always + MEMBERS(d, rbuf_addr, rbuf_size));
  uses(kPvrdma, qp(kRcOnSrq), d, always);
}

CASE(response_of_cxgb4) {
  writes(kCxgb4, kContext, offsetof(c4iw_alloc_ucontext_resp, reserved));
  writes(kCxgb4, kPd, sizeof(c4iw_alloc_pd_resp));
  writes(kCxgb4, kCq, offsetof(c4iw_create_cq_resp, flags));
  writes(kCxgb4, kSrq, sizeof(c4iw_create_srq_resp));
  writes(kCxgb4, kQp, sizeof(c4iw_create_qp_resp));
}

CASE(response_of_erdma) {
  writes(kErdma, kContext, erdma::kContextResponseSize);
  writes(kErdma, kPd, 0);
  writes(kErdma, kCq, erdma::kCqResponseSize, erdma::CreateQueue{});
  writes(kErdma, kQp, erdma::kQpResponseSize, erdma::CreateQueue{});
}

// Only the number is copied, and not the padding after it.
CASE(response_of_mthca) {
  writes(kMthca, kContext, sizeof(mthca_alloc_ucontext_resp));
  writes(kMthca, kPd, 4);
  writes(kMthca, kCq, 4, mthca_create_cq{});
  writes(kMthca, kSrq, 4, mthca_create_srq{});
  writes(kMthca, kQp, 0, mthca_create_qp{});
}

CASE(response_of_ocrdma) {
  writes(kOcrdma, kContext, sizeof(ocrdma_alloc_ucontext_resp));
  writes(kOcrdma, kPd, sizeof(ocrdma_alloc_pd_uresp));
  writes(kOcrdma, kCq, sizeof(ocrdma_create_cq_uresp), ocrdma_create_cq_ureq{});
  writes(kOcrdma, kResize, 0);
  writes(kOcrdma, kSrq, sizeof(ocrdma_create_srq_uresp));
}

// Linux 7.3 cuts the struct to fit.
CASE(response_of_ocrdma_to_create_qp) {
  constexpr size_t kWhole = sizeof(ocrdma_create_qp_uresp);
  for (auto [room, written] : {std::pair<size_t, size_t>{kWhole + 8, kWhole}, {16, 16}}) {
    Output core, data;
    send_accepted({kQp.command, kQp.request, core.first(kQp.response_size), ocrdma_create_qp_ureq{},
                   data.first(room)},
                  RDMA_DRIVER_OCRDMA);
    data.check_written(written);
  }
}

CASE(response_of_qedr) {
  writes(kQedr, kContext, sizeof(qedr_alloc_ucontext_resp));
  writes(kQedr, kPd, sizeof(qedr_alloc_pd_uresp));
  writes(kQedr, kCq, sizeof(qedr_create_cq_uresp), qedr_create_cq_ureq{});
  writes(kQedr, kSrq, sizeof(qedr_create_srq_uresp), qedr_create_srq_ureq{});
  writes(kQedr, kQp, sizeof(qedr_create_qp_uresp), qedr_create_qp_ureq{});
  writes(kQedr, qp(kXrcTarget), 0, qedr_create_qp_ureq{});
}

CASE(response_of_rdmavt) {
  for (const Vendor& vendor : {kHfi1, kQib}) {
    for (const Verb& verb : {kContext, kPd}) writes(vendor, verb, 0);
    for (const Verb& verb : {kCq, kResize, kSrq, kQp, qp(kRcOnSrq)}) writes(vendor, verb, 8);
  }
}

// rvt_modify_srq writes through a pointer in the request, and only when it resizes.
CASE(response_of_rdmavt_to_modify_srq) {
  for (auto [mask, written] : {std::pair<uint32_t, size_t>{1, 8}, {2, 0}}) {
    Output offset;
    send_accepted(
        {IB_USER_VERBS_CMD_MODIFY_SRQ, ib_uverbs_modify_srq{kUnseen, mask}, {}, offset.address()},
        RDMA_DRIVER_HFI1);
    offset.check_written(written);
  }
}

CASE(response_of_siw) {
  writes(kSiw, kContext, sizeof(siw_uresp_alloc_ctx));
  writes(kSiw, kPd, 0);
  writes(kSiw, kMr, sizeof(siw_uresp_reg_mr), siw_ureq_reg_mr{});
  writes(kSiw, kCq, sizeof(siw_uresp_create_cq));
  writes(kSiw, kSrq, sizeof(siw_uresp_create_srq));
  writes(kSiw, kQp, sizeof(siw_uresp_create_qp));
}

CASE(response_of_usnic) {
  constexpr size_t kCreateQpResponse = 200;
  for (const Verb& verb : {kContext, kPd, kCq}) writes(kUsnic, verb, 0);
  writes(kUsnic, kQp, kCreateQpResponse, usnic::CreateQp{{usnic::kIpv4Udp}});
}

CASE(response_of_vmw_pvrdma) {
  writes(kPvrdma, kContext, sizeof(pvrdma_alloc_ucontext_resp));
  writes(kPvrdma, kPd, sizeof(pvrdma_alloc_pd_resp));
  writes(kPvrdma, kCq, sizeof(pvrdma_create_cq_resp), pvrdma_create_cq{});
  writes(kPvrdma, kSrq, sizeof(pvrdma_create_srq_resp), pvrdma_create_srq{});
  writes(kPvrdma, kQp, sizeof(pvrdma_create_qp_resp), pvrdma_create_qp{});
}
