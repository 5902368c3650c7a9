// What erdma reads and writes beside the core's structs.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {
namespace {

// clang-format off
constexpr Layout kQueue{nullptr, {
    u64("db_record_va").hex(), u64("qbuf_va").hex(), u32("qbuf_len"), u32("rsvd0").unread()}};

constexpr DriverData kData[] = {
    {.call = DriverCall::AllocContext, .handler = "erdma_alloc_ucontext",
     .response = {"erdma_uresp_alloc_ctx", {
         u32("dev_id").hex(), u32("pad"), u32("sdb_type"), u32("sdb_offset"), u64("sdb").hex(),
         u64("rdb").hex(), u64("cdb").hex()}},
     .extent = Extent::Fitted},

    {.call = DriverCall::QueryDevice, .handler = "erdma_query_device",
     .copy = DriverData::ThenZeros},

    {.call = DriverCall::CreateCq, .handler = "erdma_create_cq",
     .request = {"erdma_ureq_create_cq", {nested("", kQueue).in("erdma_init_user_cq")}},
     .copy = DriverData::ThenZeros,
     .response = {"erdma_uresp_create_cq", {u32("cq_id"), u32("num_cqe")}},
     .extent = Extent::Fitted},

    {.call = DriverCall::CreateQp, .handler = "erdma_create_qp",
     .request = {"erdma_ureq_create_qp", {nested("", kQueue).in("init_user_qp")}},
     .copy = DriverData::ThenZeros,
     .response = {"erdma_uresp_create_qp", {
         u32("qp_id"), u32("num_sqe"), u32("num_rqe"), u32("rq_offset")}},
     .extent = Extent::Fitted},
};
// clang-format on

}  // namespace

using enum DriverCall;
constinit const DriverModel kErdma{
    .id = Driver::Erdma,
    .name = "erdma",
    .parents = {"erdma"},
    .data = kData,
    .without_data = {AllocPd, AllocMw, CreateAh, ResizeCq, ModifyQp, CreateSrq, ModifySrq, CreateWq,
                     ModifyWq, CreateIndirectionTable, CreateFlow, RegMr, ReregMr, AllocXrcd,
                     Destroy},
    .headers = {"erdma-abi.h"}};

}  // namespace abi_model
