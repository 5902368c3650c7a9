// What qedr reads and writes beside the core's structs.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {
namespace {

// clang-format off
constexpr Symbols kContextFlags{"QEDR_", Symbols::Flags, {
    {"ALLOC_UCTX_EDPM_MODE", 1}, {"ALLOC_UCTX_DB_REC", 2}, {"SUPPORT_DPM_SIZES", 4}}};

constexpr Condition kReceives = !given(Var::Srq) && !is(Var::QpType, kQpType("XRC_SEND"));
constexpr Member kAlignment = bytes("", 2);

constexpr DriverData kData[] = {
    {.call = DriverCall::AllocContext, .handler = "qedr_alloc_ucontext",
     .request = {"qedr_alloc_ucontext_req", {
         u32("context_flags").named(kContextFlags), u32("reserved").unread()}},
     .copy = DriverData::ThenZeros,
     .response = {"qedr_alloc_ucontext_resp", {
         u64("db_pa").hex(), u32("db_size"), u32("max_send_wr"), u32("max_recv_wr"),
         u32("max_srq_wr"), u32("sges_per_send_wr"), u32("sges_per_recv_wr"),
         u32("sges_per_srq_wr"), u32("max_cqes"), u8("dpm_flags").hex(), u8("wids_enabled"),
         u16("wid_count"), u16("ldpm_limit_size"), u8("edpm_trans_size"), u8("reserved"),
         u16("edpm_limit_size"), bytes("padding", 6)}},
     .extent = Extent::Fitted},

    {.call = DriverCall::QueryDevice, .handler = "qedr_query_device",
     .copy = DriverData::ThenZeros},

    {.call = DriverCall::AllocPd, .handler = "qedr_alloc_pd",
     .request = {"qedr_alloc_pd_ureq", {u64("rsvd1").unread()}},
     .response = {"qedr_alloc_pd_uresp", {u32("pd_id"), u32("reserved")}},
     .extent = Extent::Fitted},

    {.call = DriverCall::CreateCq, .handler = "qedr_create_cq",
     .request = {"qedr_create_cq_ureq", {u64("addr").hex(), u64("len")}},
     .copy = DriverData::ThenZeros,
     .response = {"qedr_create_cq_uresp", {
         u32("db_offset"), u16("icid"), u16("reserved"), u64("db_rec_addr").hex()}},
     .extent = Extent::Fitted},

    {.call = DriverCall::CreateSrq, .handler = "qedr_create_srq",
     .request = {"qedr_create_srq_ureq", {
         u64("prod_pair_addr").hex(), u64("srq_addr").hex(), u64("srq_len")}},
     .copy = DriverData::ThenZeros,
     .response = {"qedr_create_srq_uresp", {u16("srq_id"), u16("reserved0"), u32("reserved1")}},
     .extent = Extent::Fitted},

    kXrcTarget,

    // The device only puts the handle in the QP's completions.
    {.call = DriverCall::CreateQp, .handler = "qedr_create_user_qp",
     .request = {"qedr_create_qp_ureq", {
         u32("qp_handle_hi").hex().cookie(), u32("qp_handle_lo").hex().cookie(),
         u64("sq_addr").hex(), u64("sq_len"),
         u64("rq_addr").hex().when(kReceives).in("qedr_qp_has_rq"),
         u64("rq_len").when(kReceives).in("qedr_qp_has_rq")}},
     .copy = DriverData::ThenZeros,
     .response = {"qedr_create_qp_uresp", {
         u32("qp_id"), u32("atomic_supported"), u32("sq_db_offset"), u16("sq_icid"), kAlignment,
         u32("rq_db_offset"), u16("rq_icid"), kAlignment, u32("rq_db2_offset"), u32("reserved"),
         u64("sq_db_rec_addr").hex(), u64("rq_db_rec_addr").hex()}},
     .extent = Extent::Fitted},
};
// clang-format on

}  // namespace

using enum DriverCall;
constinit const DriverModel kQedr{
    .id = Driver::Qedr,
    .name = "qedr",
    .parents = {"qede"},
    .data = kData,
    .without_data = {AllocMw, CreateAh, ResizeCq, ModifyQp, ModifySrq, CreateWq, ModifyWq,
                     CreateIndirectionTable, CreateFlow, RegMr, ReregMr, AllocXrcd, Destroy},
    .headers = {"qedr-abi.h"},
    // Shared memory, which no system call carries.
    .left_out = {"qedr_user_db_rec"}};

}  // namespace abi_model
