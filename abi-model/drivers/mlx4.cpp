// What mlx4 reads and writes beside the core's structs.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {
namespace {

// clang-format off
constexpr Layout kRssCaps{"mlx4_ib_rss_caps", {
    u64("rx_hash_fields_mask").hex(), u8("rx_hash_function"), bytes("reserved", 7)}};
constexpr Layout kTsoCaps{"mlx4_ib_tso_caps", {u32("max_tso"), u32("supported_qpts").hex()}};

constexpr Member kBuffer = u64("buf_addr").hex();
constexpr Member kDoorbell = u64("db_addr").hex();

constexpr DriverData kData[] = {
    // Under ABI version 3 the answer is 8 bytes, and the provider asks for no more.
    {.call = DriverCall::AllocContext, .handler = "mlx4_ib_alloc_ucontext",
     .response = {"mlx4_ib_alloc_ucontext_resp", {
         u32("dev_caps").hex(), u32("qp_tab_size"), u16("bf_reg_size"), u16("bf_regs_per_page"),
         u32("cqe_size")}},
     .extent = Extent::Fitted},

    // The request's struct is private to the driver.
    {.call = DriverCall::QueryDevice, .handler = "mlx4_ib_query_device",
     .request = {nullptr, {u32("comp_mask").zero(), u32("reserved").zero()}},
     .response = {"mlx4_uverbs_ex_query_device_resp", {
         nested("", kResponseHead), u64("hca_core_clock_offset"), u32("max_inl_recv_sz"),
         u32("reserved"), nested("rss_caps", kRssCaps), nested("tso_caps", kTsoCaps)}},
     .extent = Extent::ResponseLength},

    {.call = DriverCall::AllocPd, .handler = "mlx4_ib_alloc_pd",
     .response = {"mlx4_ib_alloc_pd_resp", {u32("pdn"), u32("reserved").unwritten()}}},

    {.call = DriverCall::CreateCq, .handler = "mlx4_ib_create_cq",
     .request = {"mlx4_ib_create_cq", {kBuffer.when(!given(Var::OwnBuffer)), kDoorbell}},
     .copy = DriverData::Whole,
     .response = {"mlx4_ib_create_cq_resp", {u32("cqn"), u32("reserved").unwritten()}}},

    {.call = DriverCall::ResizeCq, .handler = "mlx4_alloc_resize_umem",
     .request = {"mlx4_ib_resize_cq", {kBuffer}}, .copy = DriverData::Whole},

    {.call = DriverCall::CreateSrq, .handler = "mlx4_ib_create_srq",
     .request = {"mlx4_ib_create_srq", {kBuffer, kDoorbell}}, .copy = DriverData::Whole,
     .response = {"mlx4_ib_create_srq_resp", {u32("srqn"), u32("reserved").unwritten()}}},

    kXrcTarget,

    {.call = DriverCall::CreateQp, .handler = "_mlx4_ib_create_qp_rss",
     .condition = given(Var::IndirectionTable),
     .request = {"mlx4_ib_create_qp_rss", {
         u64("rx_hash_fields_mask").hex(), u8("rx_hash_function"), bytes("reserved", 7).zero(),
         bytes("rx_hash_key", 40).in("set_qp_rss"), u32("comp_mask").zero(),
         u32("reserved1").zero()}},
     .copy = DriverData::ThenZeros},

    {.call = DriverCall::CreateQp, .handler = "create_qp_common",
     .request = {"mlx4_ib_create_qp", {
         kBuffer,
         kDoorbell.when(!given(Var::Srq) && !is(Var::QpType, kQpType("XRC_SEND")))
             .in("qp_has_rq"),
         u8("log_sq_bb_count"), u8("log_sq_stride"), u8("sq_no_prefetch"), u8("reserved").unread(),
         u32("inl_recv_sz")}},
     .copy = DriverData::Whole},

    {.call = DriverCall::CreateWq, .handler = "create_rq",
     .request = {"mlx4_ib_create_wq", {
         kBuffer, kDoorbell, u8("log_range_size"), bytes("reserved", 3).zero(),
         u32("comp_mask").zero()}},
     .copy = DriverData::ThenZeros},

    {.call = DriverCall::ModifyWq, .handler = "mlx4_ib_modify_wq",
     .request = {"mlx4_ib_modify_wq", {u32("comp_mask").zero(), u32("reserved").zero()}},
     .copy = DriverData::ThenZeros},

    {.call = DriverCall::CreateIndirectionTable, .handler = "mlx4_ib_create_rwq_ind_table",
     .copy = DriverData::ThenZeros,
     .response = {"mlx4_ib_create_rwq_ind_tbl_resp", {nested("", kBareResponse)}},
     .extent = Extent::ResponseLength},

    {.call = DriverCall::CreateFlow, .handler = "mlx4_ib_create_flow",
     .copy = DriverData::ThenZeros},
};
// clang-format on

}  // namespace

using enum DriverCall;
constinit const DriverModel kMlx4{
    .id = Driver::Mlx4,
    .name = "mlx4",
    .parents = {"mlx4"},
    .data = kData,
    .without_data = {AllocMw, CreateAh, ModifyQp, ModifySrq, RegMr, ReregMr, AllocXrcd, Destroy},
    .headers = {"mlx4-abi.h"},
    // An early version, walked as the first bytes of today's struct.
    .left_out = {"mlx4_ib_alloc_ucontext_resp_v3"}};

}  // namespace abi_model
