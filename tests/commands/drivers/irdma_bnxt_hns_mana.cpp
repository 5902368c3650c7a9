// What irdma, bnxt_re, hns and mana read and write, and bnxt_re's own methods.
#include "tests/abi-model/drivers/irdma_bnxt_hns_mana.h"

#include <rdma/hns-abi.h>
#include <rdma/irdma-abi.h>

#include "tests/commands/driver_sweep.h"
#include "tests/commands/methods.h"
#include "tests/commands/output.h"

using namespace commands;

namespace {

constexpr Vendor kIrdma{RDMA_DRIVER_IRDMA, "irdma"}, kBnxt{RDMA_DRIVER_BNXT_RE, "bnxt_re"},
    kHns{RDMA_DRIVER_HNS, "hns"}, kMana{mana::kDriverId, "mana"};

constexpr uint32_t kExQueryDevice = kExtended | IB_USER_VERBS_EX_CMD_QUERY_DEVICE,
                   kExCreateQp = kExtended | IB_USER_VERBS_EX_CMD_CREATE_QP,
                   kExModifyQp = kExtended | IB_USER_VERBS_EX_CMD_MODIFY_QP;
constexpr uint8_t kToReset = 0, kToRts = 3, kToError = 6;

constexpr ib_uverbs_create_cq kAnyCq = {.cqe = 1, .comp_channel = -1};
constexpr ib_uverbs_resize_cq kAnyResize = {.cq_handle = kUnseen};
constexpr ib_uverbs_ex_create_qp kHashedQp = {.qp_type = IB_UVERBS_QPT_RAW_PACKET,
                                              .comp_mask = IB_UVERBS_CREATE_QP_MASK_IND_TABLE};

struct Surplus {
  uint64_t tail[2];
};

constexpr ib_uverbs_create_qp typed_qp(uint8_t type, bool has_srq = false) {
  return {.max_send_wr = 1, .max_recv_wr = 1, .qp_type = type, .is_srq = has_srq};
}

constexpr ib_uverbs_ex_modify_qp transition(uint8_t state) {
  return {.base = {.qp_handle = kUnseen, .attr_mask = 1, .qp_state = state}};
}

Vendor irdma_context(uint8_t generation, uint64_t features = 0, bool robust_udata = false) {
  irdma::ContextAnswer answered = {.feature_flags = features, .hw_rev = generation};
  return kIrdma.in_context(irdma::ContextRequest{.userspace_ver = 5}, answered, robust_udata);
}

Vendor bnxt_context(uint32_t mode, bool robust_udata) {
  bnxt::ContextAnswer answered = {.mode = mode};
  return kBnxt.in_context(bnxt::ContextRequest{3}, answered, robust_udata);
}

MethodId bnxt_method(const char* name, bnxt::Object object, uint16_t index) {
  return {name, object, static_cast<uint16_t>(0x1000 + index), RDMA_DRIVER_BNXT_RE};
}

}  // namespace

SCENARIO(write, GET_CONTEXT, irdma) {
  irdma::ContextRequest d = {.userspace_ver = 5};
  kIrdma.sweep(IB_USER_VERBS_CMD_GET_CONTEXT, ib_uverbs_get_context{}, 8, d,
               MEMBERS(d, userspace_ver, comp_mask));
}

// The stock provider sets nothing but reg_type for an ordinary MR.
SCENARIO(write, REG_MR, irdma) {
  irdma_mem_reg_req d = {};
  for (const auto& [type, pages] : {std::pair{irdma::kData, Fields()},
                                    {irdma::kQp, MEMBERS(d, rq_pages, sq_pages)},
                                    {irdma::kCq, MEMBERS(d, cq_pages)},
                                    {irdma::kSrq, MEMBERS(d, rq_pages)}}) {
    d.reg_type = type;
    kIrdma.sweep(IB_USER_VERBS_CMD_REG_MR, ib_uverbs_reg_mr{}, 12, d, MEMBERS(d, reg_type) + pages);
  }
}

// The provider sends irdma_mem_reg_req here too, and the handler has no use for it.
SCENARIO(write, REREG_MR, irdma) {
  const ib_uverbs_rereg_mr r = {.mr_handle = kUnseen};
  Surplus d = {};
  irdma_context(2).sweep(IB_USER_VERBS_CMD_REREG_MR, r, 8, d, {});
  irdma_context(2, 0, true).sweep(IB_USER_VERBS_CMD_REREG_MR, r, 8, d, MEMBERS(d, tail));
}

SCENARIO(write, CREATE_CQ, irdma) {
  irdma_create_cq_req d = {};
  irdma_context(1).sweep(IB_USER_VERBS_CMD_CREATE_CQ, kAnyCq, 8, d, MEMBERS(d, user_cq_buf));
  irdma_context(2, irdma::kResizableCqs)
      .sweep(IB_USER_VERBS_CMD_CREATE_CQ, kAnyCq, 8, d, MEMBERS(d, user_cq_buf, user_shadow_area));
}

SCENARIO(write, RESIZE_CQ, irdma) {
  irdma_resize_cq_req d = {};
  kIrdma.sweep(IB_USER_VERBS_CMD_RESIZE_CQ, kAnyResize, 8, d, MEMBERS(d, user_cq_buffer));
}

SCENARIO(write, CREATE_SRQ, irdma) {
  irdma::CreateSrq d = {};
  kIrdma.sweep(IB_USER_VERBS_CMD_CREATE_SRQ, ib_uverbs_create_srq{}, 16, d,
               MEMBERS(d, user_srq_buf));
}

SCENARIO(write, CREATE_QP, irdma) {
  irdma::CreateQp d = {};
  kIrdma.sweep(IB_USER_VERBS_CMD_CREATE_QP, typed_qp(IB_UVERBS_QPT_RC), 32, d,
               MEMBERS(d, user_wqe_bufs));
}

SCENARIO(write, EX_MODIFY_QP, irdma) {
  irdma_modify_qp_req d = {};
  kIrdma.sweep(kExModifyQp, transition(kToRts), 8, d, {});
  kIrdma.sweep(kExModifyQp, transition(kToError), 8, d, MEMBERS(d, sq_flush, rq_flush));
}

CASE(response_of_irdma) {
  kIrdma.expect_wrote(IB_USER_VERBS_CMD_ALLOC_PD, ib_uverbs_alloc_pd{}, 4, 8);
  kIrdma.expect_wrote(IB_USER_VERBS_CMD_REG_MR, ib_uverbs_reg_mr{}, 12, 0, irdma_mem_reg_req{});
  kIrdma.expect_wrote(IB_USER_VERBS_CMD_CREATE_AH, ib_uverbs_create_ah{}, 4, 8);
  kIrdma.expect_wrote(IB_USER_VERBS_CMD_CREATE_CQ, kAnyCq, 8, 8, irdma_create_cq_req{});
  kIrdma.expect_wrote(IB_USER_VERBS_CMD_CREATE_SRQ, ib_uverbs_create_srq{}, 16, 8,
                      irdma::CreateSrq{});
  kIrdma.expect_wrote(IB_USER_VERBS_CMD_CREATE_QP, typed_qp(IB_UVERBS_QPT_RC), 32,
                      sizeof(irdma_create_qp_resp), irdma::CreateQp{});
  irdma_context(1).expect_wrote(kExModifyQp, transition(kToRts), 8, 0);
  irdma_context(2).expect_wrote(kExModifyQp, transition(kToRts), 8, sizeof(irdma_modify_qp_resp));
  irdma_context(2).expect_wrote(kExModifyQp, transition(kToError), 8, 0);
  kIrdma.expect_wrote(IB_USER_VERBS_CMD_GET_CONTEXT, ib_uverbs_get_context{}, 8,
                      sizeof(irdma::ContextAnswer), irdma::ContextRequest{});
}

SCENARIO(write, GET_CONTEXT, bnxt_re) {
  bnxt::ContextRequest d = {};
  kBnxt.sweep(IB_USER_VERBS_CMD_GET_CONTEXT, ib_uverbs_get_context{}, 8, d, MEMBERS(d, comp_mask));
}

SCENARIO(write, CREATE_CQ, bnxt_re) {
  bnxt::CreateCq d = {};
  kBnxt.sweep(IB_USER_VERBS_CMD_CREATE_CQ, kAnyCq, 8, d, MEMBERS(d, cq_va, comp_mask));
  kBnxt.sweep(IB_USER_VERBS_CMD_CREATE_CQ, kAnyCq, 8, Bytes(d).first(16), MEMBERS(d, cq_va));
}

SCENARIO(write, RESIZE_CQ, bnxt_re) {
  bnxt::ResizeCq d = {};
  kBnxt.sweep(IB_USER_VERBS_CMD_RESIZE_CQ, kAnyResize, 8, d, MEMBERS(d, cq_va));
}

SCENARIO(write, CREATE_SRQ, bnxt_re) {
  bnxt::CreateSrq d = {};
  kBnxt.sweep(IB_USER_VERBS_CMD_CREATE_SRQ, ib_uverbs_create_srq{}, 16, d, MEMBERS(d, srqva));
}

SCENARIO(write, CREATE_QP, bnxt_re) {
  const uint32_t command = IB_USER_VERBS_CMD_CREATE_QP;
  const ib_uverbs_create_qp r = typed_qp(IB_UVERBS_QPT_RC);
  bnxt::CreateQp d = {.comp_mask = bnxt::kFixedQueues};
  const Fields rings = MEMBERS(d, qpsva, qprva);
  kBnxt.sweep(command, typed_qp(IB_UVERBS_QPT_RC, true), 32, d, MEMBERS(d, qpsva));
  bnxt_context(bnxt::kStaticWqes, false).sweep(command, r, 32, d, rings);
  bnxt_context(bnxt::kVariableWqes, false).sweep(command, r, 32, d, rings + MEMBERS(d, sq_slots));
  bnxt_context(bnxt::kVariableWqes, true)
      .sweep(command, r, 32, d, rings + MEMBERS(d, comp_mask, sq_slots, sq_npsn));
  d.comp_mask = 0;
  bnxt_context(bnxt::kStaticWqes, true).sweep(command, r, 32, d, rings + MEMBERS(d, comp_mask));
}

CASE(response_of_bnxt_re) {
  kBnxt.expect_wrote(kExQueryDevice, ib_uverbs_ex_query_device{},
                     sizeof(ib_uverbs_ex_query_device_resp), 0);
  kBnxt.expect_wrote(IB_USER_VERBS_CMD_ALLOC_PD, ib_uverbs_alloc_pd{}, 4, 16);
  kBnxt.expect_wrote(IB_USER_VERBS_CMD_CREATE_AH, ib_uverbs_create_ah{}, 4, 0);
  kBnxt.expect_wrote(IB_USER_VERBS_CMD_CREATE_CQ, kAnyCq, 8, 24, bnxt::CreateCq{});
  kBnxt.expect_wrote(IB_USER_VERBS_CMD_CREATE_SRQ, ib_uverbs_create_srq{}, 16, 16,
                     bnxt::CreateSrq{});
  kBnxt.expect_wrote(IB_USER_VERBS_CMD_CREATE_QP, typed_qp(IB_UVERBS_QPT_RC), 32, 8,
                     bnxt::CreateQp{});
  kBnxt.expect_wrote(IB_USER_VERBS_CMD_GET_CONTEXT, ib_uverbs_get_context{}, 8,
                     sizeof(bnxt::ContextAnswer));
}

CASES(bnxt_re_methods) {
  constexpr AttributeId kHandle = {0x1000, "HANDLE"}, kType = {0x1001, "TYPE"};
  add_method(bnxt_method("BNXT_RE_ALLOC_PAGE", bnxt::kPage, 0),
             {created(kHandle), constant(kType), output({0x1002, "DPI"}, 4),
              output({0x1003, "MMAP_OFFSET"}, 8), output({0x1004, "MMAP_LENGTH"}, 4)});
  add_method(bnxt_method("BNXT_RE_DESTROY_PAGE", bnxt::kPage, 1), {object(kHandle)});

  const MethodId toggle = bnxt_method("BNXT_RE_GET_TOGGLE_MEM", bnxt::kToggleMemory, 0);
  add_method(toggle, {created(kHandle), constant(kType), input({0x1002, "RES_ID"}, 4),
                      output({0x1003, "MMAP_PAGE"}, 8), output({0x1004, "MMAP_OFFSET"}, 4),
                      output({0x1005, "MMAP_LENGTH"}, 4)});
  add_method(toggle,
             {created(kHandle), object({0x1006, "CQ_HANDLE"}), object({0x1007, "SRQ_HANDLE"})},
             "by_handle");
  add_method(bnxt_method("BNXT_RE_RELEASE_TOGGLE_MEM", bnxt::kToggleMemory, 1), {object(kHandle)});

  add_method(bnxt_method("BNXT_RE_DBR_ALLOC", bnxt::kDbr, 0),
             {created(kHandle), output({0x1001, "ATTR"}, 16), output({0x1002, "OFFSET"}, 8)});
  add_method(bnxt_method("BNXT_RE_DBR_FREE", bnxt::kDbr, 1), {object(kHandle)});
  add_method(bnxt_method("BNXT_RE_GET_DEFAULT_DBR", bnxt::kDefaultDbr, 2),
             {output({0x1000, "ATTR"}, 16)});
  add_method({"QP_CREATE", UVERBS_OBJECT_QP, UVERBS_METHOD_QP_CREATE, RDMA_DRIVER_BNXT_RE},
             {object({0x1002, "BNXT_RE.DBR_HANDLE"})}, "bnxt_re");
}

// It has no attributes, so the header is all that the kernel reads.
SCENARIO(ioctl, BNXT_RE_NOTIFY_DRV, plain) {
  Method method(bnxt::kNotification, 0x1000, RDMA_DRIVER_BNXT_RE);
  const Fields used = MEMBERS(method.header(), method_id).under("hdr");
  sweep(Wire{"ioctl", {method.header().method_id}, used, [&] { method.send(uverbs_fd()); }});
}

// uverbs_copy_to stops at the value's end, and uverbs_copy_to_struct_or_zero goes on with zeros.
CASE(response_of_bnxt_re_to_its_methods) {
  const auto written = [](const MethodId& id, uint16_t attribute, size_t count) {
    Output out;
    Method method(id.object, id.method, id.driver);
    method.out(attribute, out.first(32));
    send_accepted(method, {attribute});
    out.check_written(count);
  };
  const MethodId page = bnxt_method("", bnxt::kPage, 0), dbr = bnxt_method("", bnxt::kDbr, 0),
                 toggle = bnxt_method("", bnxt::kToggleMemory, 0);
  written(page, 0x1002, 4);
  written(page, 0x1003, 8);
  written(page, 0x1004, 4);
  written(toggle, 0x1003, 8);
  written(toggle, 0x1004, 4);
  written(toggle, 0x1005, 4);
  written(dbr, 0x1001, 32);
  written(dbr, 0x1002, 8);
  written(bnxt_method("", bnxt::kDefaultDbr, 2), 0x1000, 32);
}

SCENARIO(write, GET_CONTEXT, hns) {
  struct {
    uint32_t config, reserved;
    uint64_t tail;
  } d = {};
  kHns.sweep(IB_USER_VERBS_CMD_GET_CONTEXT, ib_uverbs_get_context{}, 8, d,
             MEMBERS(d, config, tail));
}

SCENARIO(write, EX_QUERY_DEVICE, hns) {
  Surplus d = {};
  kHns.sweep(kExQueryDevice, ib_uverbs_ex_query_device{}, sizeof(ib_uverbs_ex_query_device_resp), d,
             MEMBERS(d, tail));
}

SCENARIO(write, CREATE_CQ, hns) {
  hns_roce_ib_create_cq d = {.cqe_size = 64};
  kHns.sweep(IB_USER_VERBS_CMD_CREATE_CQ, kAnyCq, 8, d, MEMBERS(d, buf_addr, db_addr, cqe_size));
  kHns.sweep(IB_USER_VERBS_CMD_CREATE_CQ, kAnyCq, 8, Bytes(d).first(18),
             MEMBERS(d, buf_addr, db_addr));
}

SCENARIO(write, CREATE_SRQ, hns) {
  hns::CreateSrq d = {};
  const Fields always = MEMBERS(d, buf_addr, que_addr, req_cap_flags);
  kHns.sweep(IB_USER_VERBS_CMD_CREATE_SRQ, ib_uverbs_create_srq{}, 16, d, always);
  d.req_cap_flags = hns::kRecordedDoorbell;
  kHns.sweep(IB_USER_VERBS_CMD_CREATE_SRQ, ib_uverbs_create_srq{}, 16, d,
             always + MEMBERS(d, db_addr));
}

SCENARIO(write, CREATE_QP, hns) {
  const uint32_t command = IB_USER_VERBS_CMD_CREATE_QP;
  hns::CreateQp d = {};
  const Fields always = MEMBERS(d, buf_addr, log_sq_bb_count, log_sq_stride, comp_mask);
  kHns.sweep(command, typed_qp(IB_UVERBS_QPT_XRC_TGT), 32, d, {});
  kHns.sweep(command, typed_qp(IB_UVERBS_QPT_RC, true), 32, d, always + MEMBERS(d, sdb_addr));
  d.comp_mask = hns::kCongestionType;
  kHns.sweep(command, typed_qp(IB_UVERBS_QPT_RC), 32, d,
             always + MEMBERS(d, db_addr, sdb_addr, cong_type_flags));
}

CASE(response_of_hns) {
  kHns.expect_wrote(IB_USER_VERBS_CMD_ALLOC_PD, ib_uverbs_alloc_pd{}, 4, 4);
  kHns.expect_wrote(IB_USER_VERBS_CMD_CREATE_AH, ib_uverbs_create_ah{}, 4, 8);
  kHns.expect_wrote(IB_USER_VERBS_CMD_CREATE_CQ, kAnyCq, 8, 16, hns_roce_ib_create_cq{});
  kHns.expect_wrote(IB_USER_VERBS_CMD_CREATE_SRQ, ib_uverbs_create_srq{}, 16, 8, hns::CreateSrq{});
  kHns.expect_wrote(IB_USER_VERBS_CMD_CREATE_QP, typed_qp(IB_UVERBS_QPT_RC), 32, 16,
                    hns::CreateQp{});
  kHns.expect_wrote(kExModifyQp, transition(kToRts), 8, 8);
  kHns.expect_wrote(kExModifyQp, transition(kToReset), 8, 0);
  kHns.expect_wrote(IB_USER_VERBS_CMD_GET_CONTEXT, ib_uverbs_get_context{}, 8, 32);
}

SCENARIO(write, ALLOC_PD, mana) {
  mana::AllocPd d = {};
  kMana.sweep(IB_USER_VERBS_CMD_ALLOC_PD, ib_uverbs_alloc_pd{}, 4, d, MEMBERS(d, comp_mask));
}

SCENARIO(write, CREATE_CQ, mana) {
  mana::CreateCq d = {};
  kMana.sweep(IB_USER_VERBS_CMD_CREATE_CQ, kAnyCq, 8, d, MEMBERS(d, buf_addr, comp_mask));
}

SCENARIO(write, CREATE_QP, mana) {
  const uint32_t command = IB_USER_VERBS_CMD_CREATE_QP;
  mana::CreateRawQp raw = {};
  kMana.sweep(command, typed_qp(IB_UVERBS_QPT_RAW_PACKET), 32, raw,
              MEMBERS(raw, sq_buf_addr, sq_buf_size, port));
  mana::CreateRcQp rc = {};
  kMana.sweep(command, typed_qp(IB_UVERBS_QPT_RC), 32, rc, MEMBERS(rc, queue_buf, queue_size));
  mana::CreateUcQp uc = {};
  kMana.sweep(command, typed_qp(IB_UVERBS_QPT_UC), 32, uc,
              MEMBERS(uc, queue_buf, queue_size, comp_mask));
}

SCENARIO(write, EX_CREATE_QP, mana_rss) {
  mana::CreateRssQp d = {.rx_hash_function = 1, .rx_hash_key_len = 24};
  kMana.sweep(kExCreateQp, kHashedQp, 40, d,
              MEMBERS(d, rx_hash_function, rx_hash_key_len, port) +
                  Fields("rx_hash_key", Bytes(d.rx_hash_key).first(24)));
}

SCENARIO(write, CREATE_WQ, mana) {
  mana::CreateWq d = {};
  kMana.sweep(kExtended | IB_USER_VERBS_EX_CMD_CREATE_WQ, ib_uverbs_ex_create_wq{}, 24, d,
              MEMBERS(d, wq_buf_addr, wq_buf_size));
}

// Linux 6.12 has no answer for a context or a PD.
CASE(response_of_mana) {
  const uint32_t qp = IB_USER_VERBS_CMD_CREATE_QP;
  kMana.expect_wrote(IB_USER_VERBS_CMD_ALLOC_PD, ib_uverbs_alloc_pd{}, 4, 0);
  kMana.expect_wrote(IB_USER_VERBS_CMD_CREATE_CQ, kAnyCq, 8, 8, mana::CreateCq{});
  kMana.expect_wrote(qp, typed_qp(IB_UVERBS_QPT_RAW_PACKET), 32, 16, mana::CreateRawQp{});
  kMana.expect_wrote(qp, typed_qp(IB_UVERBS_QPT_RC), 32, 16, mana::CreateRcQp{});
  kMana.expect_wrote(qp, typed_qp(IB_UVERBS_QPT_UC), 32, 16, mana::CreateUcQp{});

  Output core, entries;
  send_accepted({kExCreateQp, kHashedQp, core.first(40), mana::CreateRssQp{}, entries.first(1024)},
                mana::kDriverId);
  entries.check_written(8 + 64 * 8);
  kMana.expect_wrote(IB_USER_VERBS_CMD_GET_CONTEXT, ib_uverbs_get_context{}, 8, 0);
}
