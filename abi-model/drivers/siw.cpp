// What Soft-iWARP reads and writes beside the core's structs.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {
namespace {

// clang-format off
constexpr DriverData kData[] = {
    {.call = DriverCall::AllocContext, .handler = "siw_alloc_ucontext",
     .response = {"siw_uresp_alloc_ctx", {u32("dev_id"), u32("pad")}},
     .extent = Extent::Fitted},

    {.call = DriverCall::QueryDevice, .handler = "siw_query_device", .copy = DriverData::ThenZeros},

    {.call = DriverCall::RegMr, .handler = "siw_reg_user_mr",
     .request = {"siw_ureq_reg_mr", {
         u8("stag_key").hex(), bytes("reserved", 3).unread(), u32("pad").unread()}},
     .copy = DriverData::ThenZeros,
     .response = {"siw_uresp_reg_mr", {u32("stag").hex(), u32("pad")}},
     .extent = Extent::Fitted},

    {.call = DriverCall::CreateCq, .handler = "siw_create_cq",
     .response = {"siw_uresp_create_cq", {u32("cq_id"), u32("num_cqe"), u64("cq_key").hex()}},
     .extent = Extent::Fitted},

    {.call = DriverCall::CreateQp, .handler = "siw_create_qp",
     .response = {"siw_uresp_create_qp", {
         u32("qp_id"), u32("num_sqe"), u32("num_rqe"), u32("pad"), u64("sq_key").hex(),
         u64("rq_key").hex()}},
     .extent = Extent::Fitted},

    {.call = DriverCall::CreateSrq, .handler = "siw_create_srq",
     .response = {"siw_uresp_create_srq", {u32("num_rqe"), u32("pad"), u64("srq_key").hex()}},
     .extent = Extent::Fitted},
};
// clang-format on

}  // namespace

using enum DriverCall;
constinit const DriverModel kSiw{
    .id = Driver::Siw,
    .name = "siw",
    .parents = {"siw"},
    .data = kData,
    .without_data = {AllocPd, AllocMw, CreateAh, ResizeCq, ModifyQp, ModifySrq, CreateWq, ModifyWq,
                     CreateIndirectionTable, CreateFlow, ReregMr, AllocXrcd, Destroy},
    .headers = {"siw-abi.h"},
    // Shared memory, which no system call carries.
    .left_out = {"siw_cq_ctrl", "siw_cqe", "siw_rqe", "siw_sge", "siw_sqe"}};

}  // namespace abi_model
