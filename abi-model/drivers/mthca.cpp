// What mthca reads and writes beside the core's structs.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {
namespace {

// Only a card without memory of its own has doorbell records, and only it answers with a
// uarc_size. An inherited context may be such a card's.
constexpr Member doorbell(const Member& member) {
  return member.when(nonzero(Var::ContextAnswer) || !given(Var::ContextAnswer))
      .in("mthca_map_user_db");
}

// clang-format off
constexpr Member kKey = u32("lkey").hex();
constexpr Member kIgnored = u32("reserved").unread();
constexpr Member kUnwritten = u32("reserved").unwritten();

constexpr DriverData kData[] = {
    {.call = DriverCall::AllocContext, .handler = "mthca_alloc_ucontext",
     .response = {"mthca_alloc_ucontext_resp", {
         u32("qp_tab_size"), u32("uarc_size").as(Var::ContextAnswer)}},
     .extent = Extent::Fitted},

    {.call = DriverCall::QueryDevice, .handler = "mthca_query_device",
     .copy = DriverData::ThenZeros},

    {.call = DriverCall::AllocPd, .handler = "mthca_alloc_pd",
     .response = {"mthca_alloc_pd_resp", {u32("pdn"), kUnwritten}}},

    // MTHCA_MR_DMASYNC is copied, and has no effect.
    {.call = DriverCall::RegMr, .handler = "mthca_reg_user_mr",
     .request = {"mthca_reg_mr", {u32("mr_attrs").unread(), kIgnored}},
     .copy = DriverData::ThenZeros},

    {.call = DriverCall::CreateCq, .handler = "mthca_create_cq",
     .request = {"mthca_create_cq", {
         kKey, u32("pdn"), doorbell(u64("arm_db_page").hex()), doorbell(u64("set_db_page").hex()),
         doorbell(u32("arm_db_index")), doorbell(u32("set_db_index"))}},
     .copy = DriverData::ThenZeros,
     .response = {"mthca_create_cq_resp", {u32("cqn"), kUnwritten}}},

    {.call = DriverCall::ResizeCq, .handler = "mthca_resize_cq",
     .request = {"mthca_resize_cq", {kKey, kIgnored}}, .copy = DriverData::ThenZeros},

    {.call = DriverCall::CreateSrq, .handler = "mthca_create_srq",
     .request = {"mthca_create_srq", {
         kKey, doorbell(u32("db_index")), doorbell(u64("db_page").hex())}},
     .copy = DriverData::ThenZeros,
     .response = {"mthca_create_srq_resp", {u32("srqn"), kUnwritten}}},

    // The receive queue's record is mapped even if the QP has an SRQ.
    {.call = DriverCall::CreateQp, .handler = "mthca_create_qp",
     .request = {"mthca_create_qp", {
         kKey, kIgnored, doorbell(u64("sq_db_page").hex()), doorbell(u64("rq_db_page").hex()),
         doorbell(u32("sq_db_index")), doorbell(u32("rq_db_index"))}},
     .copy = DriverData::ThenZeros},
};
// clang-format on

}  // namespace

using enum DriverCall;
constinit const DriverModel kMthca{
    .id = Driver::Mthca,
    .name = "mthca",
    .parents = {"ib_mthca"},
    .data = kData,
    .without_data = {AllocMw, CreateAh, ModifyQp, ModifySrq, CreateWq, ModifyWq,
                     CreateIndirectionTable, CreateFlow, ReregMr, AllocXrcd, Destroy},
    .headers = {"mthca-abi.h"}};

}  // namespace abi_model
