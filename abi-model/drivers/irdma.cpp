// What irdma reads and writes beside the core's structs.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {
namespace {

// clang-format off
constexpr Symbols kMemoryType{"IRDMA_MEMREG_TYPE_", Symbols::Values, {
    {"MEM", 0}, {"QP", 1}, {"CQ", 2}, {"SRQ", 3, "6.18"}}};
// These two are private to the driver.
constexpr Symbols kFeatures{"IRDMA_FEATURE_", Symbols::Flags, {
    {"RTS_AE", 1 << 0}, {"CQ_RESIZE", 1 << 1}, {"64_BYTE_CQE", 1 << 5}, {"ATOMIC_OPS", 1 << 6},
    {"SRQ", 1 << 7}, {"CQE_TIMESTAMPING", 1 << 8}}};
constexpr Symbols kGeneration{"IRDMA_GEN_", Symbols::Values, {
    {"RSVD", 0}, {"1", 1}, {"2", 2}, {"3", 3}, {"4", 4}}};

constexpr Condition kNewState = has(Var::Mask, kQpAttr("STATE"));
constexpr Layout kNoFlush{"irdma_modify_qp_req", {
    u8("sq_flush").unread(), u8("rq_flush").unread(), bytes("rsvd", 6).unread()}};

constexpr DriverData kData[] = {
    // The first generation's old provider has room for the members up to rsvd only.
    {.call = DriverCall::AllocContext, .handler = "irdma_alloc_ucontext",
     .request = {"irdma_alloc_ucontext_req", {
         u32("rsvd32").unread(), u8("userspace_ver"), bytes("rsvd8", 3).unread(),
         u64("comp_mask").hex()}},
     .response = {"irdma_alloc_ucontext_resp", {
         u32("max_pds"), u32("max_qps"), u32("wq_size"), u8("kernel_ver"), bytes("rsvd", 3),
         u64("feature_flags").named(kFeatures).as(Var::ContextAnswer), u64("db_mmap_key").hex(),
         u32("max_hw_wq_frags"), u32("max_hw_read_sges"), u32("max_hw_inline"),
         u32("max_hw_rq_quanta"), u32("max_hw_wq_quanta"), u32("min_hw_cq_size"),
         u32("max_hw_cq_size"), u16("max_hw_sq_chunk"),
         u8("hw_rev").named(kGeneration).as(Var::ContextVersion), u8("rsvd2"),
         u64("comp_mask").hex(), u16("min_hw_wq_size"), bytes("revd3", 2),
         u32("max_hw_srq_quanta").since("6.18")}},
     .extent = Extent::Fitted},

    {.call = DriverCall::AllocPd, .handler = "irdma_alloc_pd",
     .response = {"irdma_alloc_pd_resp", {u32("pd_id"), bytes("rsvd", 4)}},
     .extent = Extent::Fitted},

    // Any type but MEM only pins a queue's memory for the command that creates the queue.
    {.call = DriverCall::RegMr, .handler = "irdma_reg_user_mr",
     .request = {"irdma_mem_reg_req", {
         u16("reg_type").named(kMemoryType),
         u16("cq_pages").when(is("reg_type", kMemoryType("CQ"))).in("irdma_handle_q_mem"),
         u16("rq_pages").when(is("reg_type", kMemoryType("QP", "SRQ"))).in("irdma_handle_q_mem"),
         u16("sq_pages").when(is("reg_type", kMemoryType("QP"))).in("irdma_handle_q_mem")}}},

    {.call = DriverCall::CreateAh, .handler = "irdma_create_user_ah",
     .response = {"irdma_create_ah_resp", {u32("ah_id"), bytes("rsvd", 4)}},
     .extent = Extent::Fitted},

    // Where a CQ cannot be resized, its shadow area follows its ring.
    {.call = DriverCall::CreateCq, .handler = "irdma_create_cq",
     .request = {"irdma_create_cq_req", {
         u64("user_cq_buf").hex(),
         u64("user_shadow_area").hex().when(has(Var::ContextAnswer, kFeatures("CQ_RESIZE")))}},
     .response = {"irdma_create_cq_resp", {u32("cq_id"), u32("cq_size")}},
     .extent = Extent::Fitted},

    {.call = DriverCall::ResizeCq, .handler = "irdma_resize_cq",
     .request = {"irdma_resize_cq_req", {u64("user_cq_buffer").hex()}}},

    {.call = DriverCall::CreateSrq, .handler = "irdma_create_srq",
     .request = {"irdma_create_srq_req", {
         u64("user_srq_buf").hex().in("irdma_setup_umode_srq"),
         u64("user_shadow_area").hex().unread()}, "6.18"},
     .response = {"irdma_create_srq_resp", {u32("srq_id"), u32("srq_size")}, "6.18"},
     .extent = Extent::Fitted},

    {.call = DriverCall::CreateQp, .handler = "irdma_create_qp",
     .request = {"irdma_create_qp_req", {
         u64("user_wqe_bufs").hex().in("irdma_setup_umode_qp"),
         u64("user_compl_ctx").hex().cookie(),
         bytes("legacy_dontuse", 16).unread().appended_in("7.3")}},
     .response = {"irdma_create_qp_resp", {
         u32("qp_id"), u32("actual_sq_size"), u32("actual_rq_size"), u32("irdma_drv_opt").hex(),
         u16("push_idx"), u8("lsmm"), u8("rsvd"), u32("qp_caps").hex()}},
     .extent = Extent::Fitted},

    // A QP that has already failed is flushed again instead.
    {.call = DriverCall::ModifyQp, .handler = "irdma_modify_qp_roce",
     .condition = kNewState && is(Var::QpState, kQpState("RESET", "SQE", "ERR")),
     .request = {"irdma_modify_qp_req", {
         u8("sq_flush"), u8("rq_flush"), bytes("rsvd", 6).unread()}}},

    // On the way to any state but these, Linux 6.12 may succeed without an answer.
    {.call = DriverCall::ModifyQp, .handler = "irdma_modify_qp_roce",
     .condition = kNewState && is(Var::QpState, kQpState("INIT", "RTR", "RTS")) &&
                  !is(Var::ContextVersion, kGeneration("RSVD", "1")),
     .request = kNoFlush,
     .response = {"irdma_modify_qp_resp", {
         u64("push_wqe_mmap_key").hex(), u64("push_db_mmap_key").hex(), u16("push_offset"),
         u8("push_valid"), bytes("rsvd", 5)}},
     .extent = Extent::Fitted},

    {.call = DriverCall::ModifyQp, .handler = "irdma_modify_qp_roce", .request = kNoFlush},
};
// clang-format on

}  // namespace

using enum DriverCall;
constinit const DriverModel kIrdma{
    .id = Driver::Irdma,
    .name = "irdma",
    .parents = {"i40e", "ice", "idpf"},
    .data = kData,
    .without_data = {QueryDevice, AllocMw, ModifySrq, CreateWq, ModifyWq, CreateIndirectionTable,
                     CreateFlow, ReregMr, AllocXrcd, Destroy},
    .headers = {"irdma-abi.h"}};

}  // namespace abi_model
