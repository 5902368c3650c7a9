// What Soft-RoCE reads and writes beside the core's structs.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {
namespace {

// clang-format off
constexpr Layout kMapping{"mminfo", {u64("offset").hex(), u32("size"), u32("pad")}};

constexpr DriverData kData[] = {
    // An old provider leaves no room for the answer, and gets none.
    {.call = DriverCall::CreateAh, .handler = "rxe_create_ah",
     .response = {"rxe_create_ah_resp", {u32("ah_num"), u32("reserved").unwritten()}},
     .extent = Extent::MembersIfRoom},

    {.call = DriverCall::CreateCq, .handler = "rxe_cq_from_init",
     .response = {"rxe_create_cq_resp", {nested("mi", kMapping)}}},

    {.call = DriverCall::ResizeCq, .handler = "rxe_cq_resize_queue",
     .response = {"rxe_resize_cq_resp", {nested("mi", kMapping)}}},

    {.call = DriverCall::CreateQp, .handler = "rxe_qp_from_init",
     .response = {"rxe_create_qp_resp", {
         nested("rq_mi", kMapping).when(!given(Var::Srq)).in("rxe_qp_init_resp"),
         nested("sq_mi", kMapping)}}},

    {.call = DriverCall::CreateSrq, .handler = "rxe_srq_from_init",
     .response = {"rxe_create_srq_resp", {
         nested("mi", kMapping), u32("srq_num"), u32("reserved").unwritten()}}},

    {.call = DriverCall::ModifySrq, .handler = "rxe_srq_from_attr",
     .request = {"rxe_modify_srq_cmd", {
         pointer_out("mmap_info_addr", kMapping).when(has(Var::Mask, kSrqAttr("MAX_WR")))}}},
};
// clang-format on

}  // namespace

using enum DriverCall;
constinit const DriverModel kRxe{
    .id = Driver::Rxe,
    .name = "rxe",
    .parents = {"rxe", "rdma_rxe"},
    .data = kData,
    .without_data = {AllocContext, QueryDevice, AllocPd, AllocMw, ModifyQp, CreateWq, ModifyWq,
                     CreateIndirectionTable, CreateFlow, RegMr, ReregMr, AllocXrcd, Destroy},
    .headers = {"rdma_user_rxe.h"},
    // Shared memory, which no system call carries.
    .left_out = {"rxe_av", "rxe_dma_info", "rxe_gid", "rxe_global_route", "rxe_queue_buf",
                 "rxe_recv_wqe", "rxe_send_wqe", "rxe_send_wr", "rxe_sge"}};

}  // namespace abi_model
