// What VMware's paravirtual device reads and writes beside the core's structs.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {
namespace {

// clang-format off
constexpr Member kBuffer = u64("buf_addr").hex();
constexpr Member kIgnored = u32("reserved").unread();

constexpr DriverData kData[] = {
    {.call = DriverCall::AllocContext, .handler = "pvrdma_alloc_ucontext",
     .response = {"pvrdma_alloc_ucontext_resp", {u32("qp_tab_size"), u32("reserved")}},
     .extent = Extent::Fitted},

    {.call = DriverCall::QueryDevice, .handler = "pvrdma_query_device",
     .copy = DriverData::ThenZeros},

    {.call = DriverCall::AllocPd, .handler = "pvrdma_alloc_pd",
     .response = {"pvrdma_alloc_pd_resp", {u32("pdn"), u32("reserved")}},
     .extent = Extent::Fitted},

    {.call = DriverCall::CreateCq, .handler = "pvrdma_create_cq",
     .request = {"pvrdma_create_cq", {kBuffer, u32("buf_size"), kIgnored}},
     .copy = DriverData::ThenZeros,
     .response = {"pvrdma_create_cq_resp", {u32("cqn"), u32("reserved")}},
     .extent = Extent::Fitted},

    {.call = DriverCall::CreateSrq, .handler = "pvrdma_create_srq",
     .request = {"pvrdma_create_srq", {kBuffer, u32("buf_size"), kIgnored}},
     .copy = DriverData::ThenZeros,
     .response = {"pvrdma_create_srq_resp", {u32("srqn"), u32("reserved")}},
     .extent = Extent::Fitted},

    {.call = DriverCall::CreateQp, .handler = "pvrdma_create_qp",
     .request = {"pvrdma_create_qp", {
         u64("rbuf_addr").hex().when(!given(Var::Srq)), u64("sbuf_addr").hex(),
         u32("rbuf_size").when(!given(Var::Srq)), u32("sbuf_size"), u64("qp_addr").unread()}},
     .copy = DriverData::ThenZeros,
     .response = {"pvrdma_create_qp_resp", {u32("qpn"), u32("qp_handle")}},
     .extent = Extent::Fitted},
};
// clang-format on

}  // namespace

using enum DriverCall;
constinit const DriverModel kVmwPvrdma{
    .id = Driver::VmwPvrdma,
    .name = "vmw_pvrdma",
    .parents = {"vmw_pvrdma"},
    .data = kData,
    .without_data = {AllocMw, CreateAh, ResizeCq, ModifyQp, ModifySrq, CreateWq, ModifyWq,
                     CreateIndirectionTable, CreateFlow, RegMr, ReregMr, AllocXrcd, Destroy},
    .headers = {"vmw_pvrdma-abi.h"},
    .left_out = {// The driver lacks the verb.
                 "pvrdma_resize_cq",
                 // Shared memory, which no system call carries.
                 "pvrdma_av", "pvrdma_cqe", "pvrdma_ex_cmp_swap", "pvrdma_ex_fetch_add",
                 "pvrdma_rq_wqe_hdr", "pvrdma_sge", "pvrdma_sq_wqe_hdr"}};

}  // namespace abi_model
