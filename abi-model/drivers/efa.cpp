// What efa reads and writes beside the core's structs and attributes, and its own method.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {
namespace {

// clang-format off
constexpr Symbols kLibraryCaps{"EFA_ALLOC_UCONTEXT_CMD_SUPP_CAPS_", Symbols::Flags, {
    {"TX_BATCH", 1}, {"MIN_SQ_WR", 2}}};
constexpr Symbols kCreateCq{"EFA_CREATE_CQ_WITH_", Symbols::Flags, {
    {"COMPLETION_CHANNEL", 1}, {"SGID", 2}, {"SQ_COMP_64_BIT_REQ_ID", 4}}};
constexpr Symbols kCreateQp{"EFA_CREATE_QP_WITH_", Symbols::Flags, {
    {"UNSOLICITED_WRITE_RECV", 1}, {"SQ_64_BIT_REQ_ID", 2}}};
constexpr Symbols kDriverQpType{"EFA_QP_DRIVER_TYPE_", Symbols::Values, {{"SRD", 0}}};

constexpr Member kMask = u32("comp_mask").hex();

constexpr DriverData kData[] = {
    // The one request that may hold what the driver does not know.
    {.call = DriverCall::AllocContext, .handler = "efa_alloc_ucontext",
     .request = {"efa_ibv_alloc_ucontext_cmd", {
         u32("supported_caps").formerly("comp_mask").named(kLibraryCaps)
             .in("efa_user_supp_handshake"),
         bytes("reserved_20", 4).unread()}},
     .response = {"efa_ibv_alloc_ucontext_resp", {
         kMask, u32("cmds_supp_udata_mask").hex(), u16("sub_cqs_per_cq"), u16("inline_buf_size"),
         u32("max_llq_size"), u16("max_tx_batch"), u16("min_sq_wr"),
         u16("inline_buf_size_ex").since("7.1"), bytes("reserved_b0", 2)}},
     .extent = Extent::Fitted},

    {.call = DriverCall::QueryDevice, .handler = "efa_query_device", .copy = DriverData::ThenZeros,
     .response = {"efa_ibv_ex_query_device_resp", {
         kMask, u32("max_sq_wr"), u32("max_rq_wr"), u16("max_sq_sge"), u16("max_rq_sge"),
         u32("max_rdma_size"), u32("device_caps").hex()}},
     .extent = Extent::Fitted},

    {.call = DriverCall::AllocPd, .handler = "efa_alloc_pd", .copy = DriverData::ThenZeros,
     .response = {"efa_ibv_alloc_pd_resp", {kMask, u16("pdn"), bytes("reserved_30", 2)}},
     .extent = Extent::Fitted},

    {.call = DriverCall::RegMr, .handler = "efa_alloc_mr", .copy = DriverData::ThenZeros},

    {.call = DriverCall::CreateAh, .handler = "efa_create_ah", .copy = DriverData::ThenZeros,
     .response = {"efa_ibv_create_ah_resp", {
         kMask, u16("efa_address_handle"), bytes("reserved_30", 2)}},
     .extent = Extent::Fitted},

    {.call = DriverCall::CreateCq, .handler = "efa_create_user_cq",
     .request = {"efa_ibv_create_cq", {
         kMask.zero(), u32("cq_entry_size"), u16("num_sub_cqs"), u8("flags").named(kCreateCq),
         bytes("reserved_58", 5).zero()}},
     .copy = DriverData::ThenZeros,
     .response = {"efa_ibv_create_cq_resp", {
         kMask, bytes("reserved_20", 4), u64("q_mmap_key").hex(), u64("q_mmap_size"),
         u16("cq_idx"), bytes("reserved_d0", 2), u32("db_off"), u64("db_mmap_key").hex()}},
     .extent = Extent::Fitted},

    // Older kernels check the byte of sl for zero.
    {.call = DriverCall::CreateQp, .handler = "efa_create_qp",
     .request = {"efa_ibv_create_qp", {
         kMask.zero(), u32("rq_ring_size"), u32("sq_ring_size"),
         u32("driver_qp_type").named(kDriverQpType).when(is(Var::QpType, kQpType("DRIVER"))),
         u16("flags").named(kCreateQp).as(Var::QueueOptions),
         u8("sl").since("6.13"), bytes("reserved_98", 5).zero()}},
     .copy = DriverData::ThenZeros,
     .response = {"efa_ibv_create_qp_resp", {
         kMask, u32("rq_db_offset"), u32("sq_db_offset"), u32("llq_desc_offset"),
         u64("rq_mmap_key").hex(), u64("rq_mmap_size"), u64("rq_db_mmap_key").hex(),
         u64("sq_db_mmap_key").hex(), u64("llq_desc_mmap_key").hex(), u16("send_sub_cq_idx"),
         u16("recv_sub_cq_idx"), bytes("reserved_1e0", 4)}},
     .extent = Extent::Fitted},

    {.call = DriverCall::ModifyQp, .handler = "efa_modify_qp", .copy = DriverData::ThenZeros},
};

// Unlike the core's descriptors, these may be followed by zeros.
constexpr MethodExtension kExtensions[] = {
    {"COMP_CNTR_CREATE", "efa_create_comp_cntr", "EFA_IB_ATTR_CREATE_COMP_CNTR_",
     {input(0x1000, umem("comp_buffer").then_zeros().since("7.3")),
      input(0x1001, umem("err_buffer").then_zeros().since("7.3"))}},
};

constexpr Command kCommands[] = {
    {.form = Form::Method, .opcode = 0x1000, .name = "EFA_MR_QUERY",
     .handler = "EFA_IB_METHOD_MR_QUERY",
     .object = kObject.value("MR"), .driver = Driver::Efa, .prefix = "EFA_IB_ATTR_QUERY_MR_",
     .attributes = {
         object(0x1000, u64("handle").handle(Kind::Mr)),
         output(0x1001, u16("resp_ic_id_validity").hex()), output(0x1002, u16("resp_recv_ic_id")),
         output(0x1003, u16("resp_rdma_read_ic_id")), output(0x1004, u16("resp_rdma_recv_ic_id"))},
     .uapi = "EFA_IB_METHOD_MR_QUERY"},
};
constexpr List<Command> kMethods = kCommands;
// clang-format on

}  // namespace

using enum DriverCall;
constinit const DriverModel kEfa{
    .id = Driver::Efa,
    .name = "efa",
    .parents = {"efa"},
    .data = kData,
    .without_data = {AllocMw, ResizeCq, CreateSrq, ModifySrq, CreateWq, ModifyWq,
                     CreateIndirectionTable, CreateFlow, ReregMr, AllocXrcd, Destroy},
    .extensions = kExtensions,
    .methods = &kMethods,
    .headers = {"efa-abi.h"}};

}  // namespace abi_model
