// What mana reads and writes beside the core's structs.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {
namespace {

// clang-format off
constexpr Condition kRaw = is(Var::QpType, kQpType("RAW_PACKET"));

constexpr Layout kRssEntry{"rss_resp_entry", {u32("cqid"), u32("wqid")}};

constexpr DriverData kData[] = {
    // Linux 6.12 writes no answer for a context or a PD.
    {.call = DriverCall::AllocContext, .handler = "mana_ib_alloc_ucontext",
     .response = {"mana_ib_alloc_ucontext_resp", {
         u64("comp_mask").hex().appended_in("7.3")}, "7.3"},
     .extent = Extent::Fitted},

    {.call = DriverCall::AllocPd, .handler = "mana_ib_alloc_pd",
     .request = {"mana_ib_alloc_pd", {u32("comp_mask").hex(), u32("reserved").unread()}, "7.3"},
     .response = {"mana_ib_alloc_pd_resp", {u32("pdn").appended_in("7.3"), u32("reserved")}, "7.3"},
     .extent = Extent::Fitted},

    {.call = DriverCall::CreateCq, .handler = "mana_ib_create_cq",
     .request = {"mana_ib_create_cq", {
         u64("buf_addr").hex(), u16("comp_mask").formerly("flags").hex(), u16("reserved0").unread(),
         u32("reserved1").unread()}},
     .response = {"mana_ib_create_cq_resp", {u32("cqid"), u32("reserved")}},
     .extent = Extent::Fitted},

    {.call = DriverCall::CreateQp, .handler = "mana_ib_create_qp_rss",
     .condition = kRaw && given(Var::IndirectionTable),
     .request = {"mana_ib_create_qp_rss", {
         u64("rx_hash_fields_mask").hex().unread(), u8("rx_hash_function"),
         bytes("reserved", 7).unread(), u32("rx_hash_key_len"),
         bytes("rx_hash_key", 40).up_to("rx_hash_key_len").in("mana_ib_cfg_vport_steering"),
         u32("port")}},
     .response = {"mana_ib_create_qp_rss_resp", {
         u64("num_entries"), array("entries", kRssEntry, 64)}},
     .extent = Extent::Fitted},

    {.call = DriverCall::CreateQp, .handler = "mana_ib_create_qp_raw", .condition = kRaw,
     .request = {"mana_ib_create_qp", {u64("sq_buf_addr").hex(), u32("sq_buf_size"), u32("port")}},
     .response = {"mana_ib_create_qp_resp", {
         u32("sqid"), u32("cqid"), u32("tx_vp_offset"), u32("reserved")}},
     .extent = Extent::Fitted},

    {.call = DriverCall::CreateQp, .handler = "mana_ib_create_rc_qp",
     .condition = is(Var::QpType, kQpType("RC")),
     .request = {"mana_ib_create_rc_qp", {bytes("queue_buf", 32), bytes("queue_size", 16)}},
     .response = {"mana_ib_create_rc_qp_resp", {bytes("queue_id", 16)}}, .extent = Extent::Fitted},

    {.call = DriverCall::CreateQp, .handler = "mana_ib_create_uc_qp",
     .condition = is(Var::QpType, kQpType("UC")),
     .request = {"mana_ib_create_uc_qp", {
         bytes("queue_buf", 24), bytes("queue_size", 12), u32("comp_mask").zero()}, "7.3"},
     .response = {"mana_ib_create_uc_qp_resp", {bytes("queue_id", 12), u32("reserved")}, "7.3"},
     .extent = Extent::Fitted},

    // Any other type is refused.
    {.call = DriverCall::CreateQp, .handler = "mana_ib_create_qp"},

    {.call = DriverCall::CreateWq, .handler = "mana_ib_create_wq",
     .request = {"mana_ib_create_wq", {
         u64("wq_buf_addr").hex(), u32("wq_buf_size"), u32("reserved").unread()}}},
};
// clang-format on

}  // namespace

using enum DriverCall;
constinit const DriverModel kMana{
    .id = Driver::Mana,
    .name = "mana",
    .parents = {"mana"},
    .data = kData,
    .without_data = {QueryDevice, AllocMw, CreateAh, ResizeCq, ModifyQp, CreateSrq, ModifySrq,
                     ModifyWq, CreateIndirectionTable, CreateFlow, RegMr, ReregMr, AllocXrcd,
                     Destroy},
    .headers = {"mana-abi.h"}};

}  // namespace abi_model
