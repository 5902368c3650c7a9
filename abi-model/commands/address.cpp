// Address handles and multicast groups.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {
namespace {

// clang-format off
constexpr Layout kMembership{nullptr, {
    bytes("gid", 16), u32("qp_handle").handle(Kind::Qp), u16("mlid").hex(),
    u16("reserved").unread()}};

constexpr Command kCommands[] = {
    {.form = Form::Legacy, .opcode = 5, .name = "CREATE_AH", .handler = "ib_uverbs_create_ah",
     .request = {"ib_uverbs_create_ah", {
         response_address(), user_handle(), u32("pd_handle").handle(Kind::Pd).as(Var::Pd),
         u32("reserved").unread(), nested("attr", kAhAttr)}},
     .response = {"ib_uverbs_create_ah_resp", {u32("ah_handle").creates(Kind::Ah)}},
     .driver_call = DriverCall::CreateAh, .inline_driver_data = true},

    {.form = Form::Legacy, .opcode = 8, .name = "DESTROY_AH", .handler = "ib_uverbs_destroy_ah",
     .request = {"ib_uverbs_destroy_ah", {u32("ah_handle").destroys(Kind::Ah)}},
     .driver_call = DriverCall::Destroy},

    {.form = Form::Legacy, .opcode = 30, .name = "ATTACH_MCAST",
     .handler = "ib_uverbs_attach_mcast",
     .request = {"ib_uverbs_attach_mcast", {nested("", kMembership)}}},

    {.form = Form::Legacy, .opcode = 31, .name = "DETACH_MCAST",
     .handler = "ib_uverbs_detach_mcast",
     .request = {"ib_uverbs_detach_mcast", {nested("", kMembership)}}},

    {.form = Form::Method, .opcode = 0, .name = "AH_DESTROY", .handler = "uverbs_free_ah",
     .object = kObject.value("AH"), .prefix = "UVERBS_ATTR_DESTROY_AH_",
     .attributes = {object(0, u64("handle").destroys(Kind::Ah))}},
};
// clang-format on

}  // namespace

constinit const List<Command> kAddressCommands = kCommands;

}  // namespace abi_model
