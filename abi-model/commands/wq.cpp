// Work queues and indirection tables.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {
namespace {

// clang-format off
constexpr Symbols kWqAttr{"IBV_WQ_ATTR_", Symbols::Flags, {
    {"STATE", 1}, {"CURR_STATE", 2}, {"FLAGS", 4}}};
constexpr Symbols kWqState{"IBV_WQS_", Symbols::Values, {{"RESET", 0}, {"RDY", 1}, {"ERR", 2}}};
constexpr Symbols kWqFlags{"IBV_WQ_FLAGS_", Symbols::Flags, {
    {"CVLAN_STRIPPING", 1}, {"SCATTER_FCS", 2}, {"DELAY_DROP", 4}, {"PCI_WRITE_END_PADDING", 8}}};

constexpr Layout kTableEntry{nullptr, {u32("").handle(Kind::Wq)}};

constexpr Command kCommands[] = {
    {.form = Form::Extended, .opcode = 52, .name = "CREATE_WQ", .handler = "ib_uverbs_ex_create_wq",
     .request = {"ib_uverbs_ex_create_wq", {
         u32("comp_mask").zero(), u32("wq_type"), user_handle(),
         u32("pd_handle").handle(Kind::Pd).as(Var::Pd),
         u32("cq_handle").handle(Kind::Cq).as(Var::RecvCq), u32("max_wr"), u32("max_sge"), u32("create_flags").named(kWqFlags),
         u32("reserved").unread()}},
     .response = {"ib_uverbs_ex_create_wq_resp", {
         nested("", kResponseHead), u32("wq_handle").creates(Kind::Wq), u32("max_wr"),
         u32("max_sge"), u32("wqn")}},
     .driver_call = DriverCall::CreateWq},

    {.form = Form::Extended, .opcode = 53, .name = "MODIFY_WQ", .handler = "ib_uverbs_ex_modify_wq",
     .request = {"ib_uverbs_ex_modify_wq", {
         u32("attr_mask").named(kWqAttr), u32("wq_handle").subject(Kind::Wq),
         u32("wq_state").named(kWqState).as(Var::QpState).when(has("attr_mask", kWqAttr("STATE"))),
         u32("curr_wq_state").named(kWqState).when(has("attr_mask", kWqAttr("CURR_STATE"))),
         u32("flags").named(kWqFlags).when(has("attr_mask", kWqAttr("FLAGS"))),
         u32("flags_mask").named(kWqFlags).when(has("attr_mask", kWqAttr("FLAGS")))}},
     .driver_call = DriverCall::ModifyWq},

    {.form = Form::Extended, .opcode = 54, .name = "DESTROY_WQ",
     .handler = "ib_uverbs_ex_destroy_wq",
     .request = {"ib_uverbs_ex_destroy_wq", {
         u32("comp_mask").zero(), u32("wq_handle").destroys(Kind::Wq)}},
     .response = {"ib_uverbs_ex_destroy_wq_resp", {
         nested("", kResponseHead), u32("events_reported"), u32("reserved")}},
     .driver_call = DriverCall::Destroy},

    {.form = Form::Extended, .opcode = 55, .name = "CREATE_RWQ_IND_TBL",
     .handler = "ib_uverbs_ex_create_rwq_ind_table",
     .request = {"ib_uverbs_ex_create_rwq_ind_table", {
         u32("comp_mask").zero(), u32("log_ind_tbl_size"),
         array("wq_handles", kTableEntry, two_to_the("log_ind_tbl_size", 4))}},
     .response = {"ib_uverbs_ex_create_rwq_ind_table_resp", {
         nested("", kResponseHead), u32("ind_tbl_handle").creates(Kind::RwqIndTbl),
         u32("ind_tbl_num")}},
     .driver_call = DriverCall::CreateIndirectionTable},

    {.form = Form::Extended, .opcode = 56, .name = "DESTROY_RWQ_IND_TBL",
     .handler = "ib_uverbs_ex_destroy_rwq_ind_table",
     .request = {"ib_uverbs_ex_destroy_rwq_ind_table", {
         u32("comp_mask").zero(), u32("ind_tbl_handle").destroys(Kind::RwqIndTbl)}}},

    {.form = Form::Method, .opcode = 0, .name = "WQ_CREATE", .handler = "UVERBS_METHOD_WQ_CREATE",
     .driver_call = DriverCall::CreateWq,
     .object = kObject.value("WQ"), .prefix = "UVERBS_ATTR_CREATE_WQ_",
     .attributes = {
         new_object(0, u64("handle").creates(Kind::Wq)),
         object(1, u64("pd_handle").handle(Kind::Pd).as(Var::Pd)),
         object(2, u64("cq_handle").handle(Kind::Cq).as(Var::RecvCq)), input(3, user_handle()),
         input(4, u64("type")), object(5, u64("event_fd").handle(Kind::AsyncEventFile)),
         input(6, u32("max_wr")), input(7, u32("max_sge")), input(8, u32("flags").named(kWqFlags)),
         output(9, u32("resp_max_wr")), output(10, u32("resp_max_sge")),
         output(11, u32("resp_wq_num"))}},

    {.form = Form::Method, .opcode = 1, .name = "WQ_DESTROY", .handler = "UVERBS_METHOD_WQ_DESTROY",
     .object = kObject.value("WQ"), .prefix = "UVERBS_ATTR_DESTROY_WQ_",
     .attributes = {object(0, u64("handle").destroys(Kind::Wq)), output(1, u32("resp"))}},

    {.form = Form::Method, .opcode = 0, .name = "RWQ_IND_TBL_DESTROY",
     .handler = "uverbs_free_rwq_ind_tbl",
     .object = kObject.value("RWQ_IND_TBL"), .prefix = "UVERBS_ATTR_DESTROY_RWQ_IND_TBL_",
     .attributes = {object(0, u64("handle").destroys(Kind::RwqIndTbl))}},
};
// clang-format on

}  // namespace

constinit const List<Command> kWqCommands = kCommands;

}  // namespace abi_model
