// What ionic reads and writes beside the core's structs. It announces ROBUST_UDATA, and still
// looks at none of its requests' rsvd members.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {
namespace {

// clang-format off
constexpr Symbols kEngines{"", Symbols::Flags, {{"bit 0", 1}, {"bit 1", 2}}};
constexpr Symbols kEngineCount{"", Symbols::Values, {{"1", 1}}};
constexpr Symbols kDeviceMemory{"IONIC_CMB_", Symbols::Flags, {
    {"ENABLE", 1}, {"REQUIRE", 2}, {"EXPDB", 4}, {"WC", 8}, {"UC", 16}}};

constexpr Layout kQueue{"ionic_qdesc", {
    u64("addr").hex(), u32("size"), u16("mask").hex(), u8("depth_log2"), u8("stride_log2")}};

// A CQ has a ring for each DMA engine that it asks for and that the device has.
constexpr Layout kRings{nullptr, {
    nested("", kQueue).when(has("udma_mask", kEngines("bit 0"))),
    nested("", kQueue).when(
        has("udma_mask", kEngines("bit 1")) && !is(Var::ContextAnswer, kEngineCount("1")))}};

constexpr DriverData kData[] = {
    {.call = DriverCall::AllocContext, .handler = "ionic_alloc_ucontext",
     .request = {"ionic_ctx_req", {bytes("rsvd", 8).unread()}},
     .response = {"ionic_ctx_resp", {
         u32("rsvd"), u32("page_shift"), u64("dbell_offset").hex(), u16("version"),
         u8("qp_opcodes"), u8("admin_opcodes"), u8("sq_qtype"), u8("rq_qtype"), u8("cq_qtype"),
         u8("admin_qtype"), u8("max_stride"), u8("max_spec"),
         u8("udma_count").as(Var::ContextAnswer), u8("expdb_mask").hex(), u8("expdb_qtypes").hex(),
         bytes("rsvd2", 3), u64("phc_offset").hex().appended_in("7.3")}},
     .extent = Extent::Fitted},

    {.call = DriverCall::CreateAh, .handler = "ionic_create_ah",
     .response = {"ionic_ah_resp", {u32("ahid"), u32("pad")}}, .extent = Extent::Fitted},

    {.call = DriverCall::CreateCq, .handler = "ionic_create_cq",
     .request = {"ionic_cq_req", {
         nested("cq", kRings).in("ionic_create_cq_common"), u8("udma_mask").hex(),
         bytes("rsvd", 7).unread()}},
     .response = {"ionic_cq_resp", {bytes("cqid", 8), u8("udma_mask").hex(), bytes("rsvd", 7)}},
     .extent = Extent::Fitted},

    {.call = DriverCall::CreateQp, .handler = "ionic_create_qp",
     .request = {"ionic_qp_req", {
         nested("sq", kQueue).in("ionic_qp_sq_init"), nested("rq", kQueue).in("ionic_qp_rq_init"),
         u8("sq_spec").in("ionic_qp_sq_init"), u8("rq_spec").in("ionic_qp_rq_init"),
         u8("sq_cmb").named(kDeviceMemory), u8("rq_cmb").named(kDeviceMemory),
         u8("udma_mask").hex(), bytes("rsvd", 3).unread()}},
     .response = {"ionic_qp_resp", {
         u32("qpid"), u8("sq_cmb").named(kDeviceMemory), u8("rq_cmb").named(kDeviceMemory),
         u8("udma_idx"), bytes("rsvd", 1), u64("sq_cmb_offset").hex(), u64("rq_cmb_offset").hex()}},
     .extent = Extent::Fitted},
};
// clang-format on

}  // namespace

using enum DriverCall;
constinit const DriverModel kIonic{
    .id = Driver::Ionic,
    .name = "ionic",
    .parents = {"ionic"},
    .data = kData,
    .without_data = {QueryDevice, AllocPd, AllocMw, ResizeCq, ModifyQp, CreateSrq, ModifySrq,
                     CreateWq, ModifyWq, CreateIndirectionTable, CreateFlow, RegMr, ReregMr,
                     AllocXrcd, Destroy},
    .headers = {"ionic-abi.h"},
    // The driver has no handler for SRQs.
    .left_out = {"ionic_srq_req", "ionic_srq_resp"},
    .since = "6.18"};

}  // namespace abi_model
