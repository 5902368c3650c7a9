// What cxgb4 reads and writes beside the core's structs.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {
namespace {

// clang-format off
constexpr DriverData kData[] = {
    // An old provider leaves no room for the answer, and gets none.
    {.call = DriverCall::AllocContext, .handler = "c4iw_alloc_ucontext",
     .response = {"c4iw_alloc_ucontext_resp", {
         u64("status_page_key").hex(), u32("status_page_size"), u32("reserved").unwritten()}},
     .extent = Extent::MembersIfRoom},

    {.call = DriverCall::QueryDevice, .handler = "c4iw_query_device",
     .copy = DriverData::ThenZeros},

    {.call = DriverCall::AllocPd, .handler = "c4iw_allocate_pd",
     .response = {"c4iw_alloc_pd_resp", {u32("pdid")}},
     .extent = Extent::Fitted},

    // Only the request's length counts. Once a context has sent a short one, Linux 6.12 stops
    // before the response's flags.
    {.call = DriverCall::CreateCq, .handler = "c4iw_create_cq",
     .request = {"c4iw_create_cq", {u32("flags").unread(), u32("reserved").unread()}},
     .response = {"c4iw_create_cq_resp", {
         u64("key").hex(), u64("gts_key").hex(), u64("memsize"), u32("cqid"), u32("size"),
         u32("qid_mask").hex(), u32("flags").unwritten()}}},

    {.call = DriverCall::CreateQp, .handler = "c4iw_create_qp",
     .response = {"c4iw_create_qp_resp", {
         u64("ma_sync_key").hex(), u64("sq_key").hex(), u64("rq_key").hex(),
         u64("sq_db_gts_key").hex(), u64("rq_db_gts_key").hex(), u64("sq_memsize"),
         u64("rq_memsize"), u32("sqid"), u32("rqid"), u32("sq_size"), u32("rq_size"),
         u32("qid_mask").hex(), u32("flags").hex()}},
     .extent = Extent::Fitted},

    {.call = DriverCall::CreateSrq, .handler = "c4iw_create_srq",
     .response = {"c4iw_create_srq_resp", {
         u64("srq_key").hex(), u64("srq_db_gts_key").hex(), u64("srq_memsize"), u32("srqid"),
         u32("srq_size"), u32("rqt_abs_idx"), u32("qid_mask").hex(), u32("flags").hex(),
         u32("reserved")}},
     .extent = Extent::Fitted},
};
// clang-format on

}  // namespace

using enum DriverCall;
constinit const DriverModel kCxgb4{
    .id = Driver::Cxgb4,
    .name = "cxgb4",
    .parents = {"cxgb4"},
    .data = kData,
    .without_data = {AllocMw, CreateAh, ResizeCq, ModifyQp, ModifySrq, CreateWq, ModifyWq,
                     CreateIndirectionTable, CreateFlow, RegMr, ReregMr, AllocXrcd, Destroy},
    .headers = {"cxgb4-abi.h"}};

}  // namespace abi_model
