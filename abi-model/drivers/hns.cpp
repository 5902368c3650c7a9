// What hns reads and writes beside the core's structs. Linux 7.3 wants the surplus of each request
// to be zero, and does not announce it.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {
namespace {

// clang-format off
constexpr Symbols kSrqCaps{"HNS_ROCE_SRQ_CAP_", Symbols::Flags, {{"RECORD_DB", 1}}};
constexpr Symbols kQpMask{"HNS_ROCE_CREATE_QP_MASK_", Symbols::Flags, {{"CONGEST_TYPE", 1}}};
constexpr Symbols kCongestion{"HNS_ROCE_CREATE_QP_FLAGS_", Symbols::Values, {
    {"DCQCN", 0}, {"LDCP", 1}, {"HC3", 2}, {"DIP", 3}}};

constexpr Member kBuffer = u64("buf_addr").hex();
// Firmware decides whether doorbells are recorded in memory, and the context's answer does not say.
constexpr Member kDoorbell = u64("db_addr").hex();

constexpr DriverData kData[] = {
    {.call = DriverCall::AllocContext, .handler = "hns_roce_alloc_ucontext",
     .request = {"hns_roce_ib_alloc_ucontext", {u32("config").hex(), u32("reserved").unread()}},
     .copy = DriverData::ThenZeros,
     .response = {"hns_roce_ib_alloc_ucontext_resp", {
         u32("qp_tab_size"), u32("cqe_size"), u32("srq_tab_size"), u32("reserved"),
         u32("config").hex(), u32("max_inline_data"), u8("congest_type").hex(),
         bytes("reserved0", 7)}},
     .extent = Extent::Fitted},

    {.call = DriverCall::QueryDevice, .handler = "hns_roce_query_device",
     .copy = DriverData::ThenZeros},

    {.call = DriverCall::AllocPd, .handler = "hns_roce_alloc_pd",
     .response = {"hns_roce_ib_alloc_pd_resp", {u32("pdn")}}, .extent = Extent::Fitted},

    {.call = DriverCall::CreateAh, .handler = "hns_roce_create_ah",
     .response = {"hns_roce_ib_create_ah_resp", {bytes("dmac", 6), u8("priority"), u8("tc_mode")}},
     .extent = Extent::Fitted},

    {.call = DriverCall::CreateCq, .handler = "hns_roce_create_cq",
     .request = {"hns_roce_ib_create_cq", {
         kBuffer, kDoorbell.in("alloc_cq_db"), u32("cqe_size").whole().in("set_cqe_size"),
         u32("reserved").unread()}},
     .copy = DriverData::ThenZeros,
     .response = {"hns_roce_ib_create_cq_resp", {u64("cqn"), u64("cap_flags").hex()}},
     .extent = Extent::Fitted},

    {.call = DriverCall::CreateSrq, .handler = "hns_roce_create_srq",
     .request = {"hns_roce_ib_create_srq", {
         kBuffer.in("alloc_srq_buf"),
         kDoorbell.when(has("req_cap_flags", kSrqCaps("RECORD_DB"))).in("alloc_srq_db"),
         u64("que_addr").hex().in("alloc_srq_buf"),
         u32("req_cap_flags").named(kSrqCaps).in("alloc_srq_db"), u32("reserved").unread()}},
     .copy = DriverData::ThenZeros,
     .response = {"hns_roce_ib_create_srq_resp", {u32("srqn"), u32("cap_flags").hex()}},
     .extent = Extent::Fitted},

    kXrcTarget,

    {.call = DriverCall::CreateQp, .handler = "hns_roce_create_qp_common",
     .request = {"hns_roce_ib_create_qp", {
         kBuffer,
         kDoorbell.when(!given(Var::Srq) && !is(Var::QpType, kQpType("XRC_SEND")))
             .in("alloc_user_qp_db"),
         u8("log_sq_bb_count").in("set_user_sq_size"), u8("log_sq_stride").in("set_user_sq_size"),
         u8("sq_no_prefetch").unread(), bytes("reserved", 5).unread(),
         u64("sdb_addr").hex().whole().in("alloc_user_qp_db"),
         u64("comp_mask").named(kQpMask).in("set_congest_param"), u64("create_flags").unread(),
         u64("cong_type_flags").named(kCongestion).when(has("comp_mask", kQpMask("CONGEST_TYPE")))
             .in("set_congest_type")}},
     .copy = DriverData::ThenZeros,
     .response = {"hns_roce_ib_create_qp_resp", {
         u64("cap_flags").hex(), u64("dwqe_mmap_key").hex()}},
     .extent = Extent::Fitted},

    // A QP that stays in RESET gets no answer.
    {.call = DriverCall::ModifyQp, .handler = "hns_roce_modify_qp",
     .condition = has(Var::Mask, kQpAttr("STATE")) && !is(Var::QpState, kQpState("RESET")),
     .response = {"hns_roce_ib_modify_qp_resp", {
         u8("tc_mode"), u8("priority"), bytes("reserved", 6)}},
     .extent = Extent::Fitted},

    {.call = DriverCall::ModifyQp, .handler = "hns_roce_modify_qp"},
};
// clang-format on

}  // namespace

using enum DriverCall;
constinit const DriverModel kHns{
    .id = Driver::Hns,
    .name = "hns",
    .parents = {"hns3"},
    .data = kData,
    .without_data = {AllocMw, ResizeCq, ModifySrq, CreateWq, ModifyWq, CreateIndirectionTable,
                     CreateFlow, RegMr, ReregMr, AllocXrcd, Destroy},
    .headers = {"hns-abi.h"}};

}  // namespace abi_model
