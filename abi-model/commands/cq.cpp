// Completion queues and channels.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {
namespace {

// clang-format off
constexpr Layout kCqShape{nullptr, {
    user_handle(), u32("cqe").as(Var::CqSize), u32("comp_vector"),
    s32("comp_channel").handle(Kind::CompChannel)}};
constexpr Layout kCreated{"ib_uverbs_create_cq_resp", {
    u32("cq_handle").creates(Kind::Cq), u32("cqe").as(Var::CqSize)}};
constexpr Layout kDestroyed{"ib_uverbs_destroy_cq_resp", {
    u32("comp_events_reported"), u32("async_events_reported")}};
constexpr Layout kModeration{"ib_uverbs_cq_moderation", {u16("cq_count"), u16("cq_period")}};

constexpr Layout kImmediate{nullptr, {be32("imm_data"), u32("invalidate_rkey").hex()}};
constexpr Layout kCompletion{"ib_uverbs_wc", {
    u64("wr_id").hex(), u32("status"), u32("opcode"), u32("vendor_err"), u32("byte_len"),
    one_of("ex", 4, kImmediate), u32("qp_num"), u32("src_qp"), u32("wc_flags").hex(),
    u16("pkey_index"), u16("slid"), u8("sl"), u8("dlid_path_bits"), u8("port_num"),
    u8("reserved")}};

constexpr Member kCqHandle = u32("cq_handle").handle(Kind::Cq);

constexpr Member own_buffer(const Member& member) {
  return member.since("6.17").in("uverbs_create_cq_get_buffer_desc");
}

constexpr Command kCommands[] = {
    {.form = Form::Legacy, .opcode = 17, .name = "CREATE_COMP_CHANNEL",
     .handler = "ib_uverbs_create_comp_channel",
     .request = {"ib_uverbs_create_comp_channel", {response_address()}},
     .response = {"ib_uverbs_create_comp_channel_resp", {u32("fd").creates(Kind::CompChannel)}}},

    {.form = Form::Legacy, .opcode = 18, .name = "CREATE_CQ", .handler = "ib_uverbs_create_cq",
     .request = {"ib_uverbs_create_cq", {
         response_address(), nested("", kCqShape).in("create_cq"), u32("reserved").unread()}},
     .response = kCreated, .driver_call = DriverCall::CreateCq, .inline_driver_data = true},

    {.form = Form::Extended, .opcode = 18, .name = "CREATE_CQ", .handler = "ib_uverbs_ex_create_cq",
     .request = {"ib_uverbs_ex_create_cq", {
         nested("", kCqShape).in("create_cq"), u32("comp_mask").zero(),
         u32("flags").named(kCqFlags).as(Var::CqFlags).in("create_cq"), u32("reserved").zero()}},
     .response = {"ib_uverbs_ex_create_cq_resp", {base(kCreated), nested("", kResponseHead)}},
     .driver_call = DriverCall::CreateCq},

    {.form = Form::Legacy, .opcode = 19, .name = "RESIZE_CQ", .handler = "ib_uverbs_resize_cq",
     .request = {"ib_uverbs_resize_cq", {
         response_address(), u32("cq_handle").subject(Kind::Cq), u32("cqe")}},
     .response = {"ib_uverbs_resize_cq_resp", {u32("cqe").as(Var::CqSize), u32("reserved")}},
     .driver_call = DriverCall::ResizeCq, .inline_driver_data = true},

    {.form = Form::Legacy, .opcode = 20, .name = "DESTROY_CQ", .handler = "ib_uverbs_destroy_cq",
     .request = {"ib_uverbs_destroy_cq", {
         response_address(), u32("cq_handle").destroys(Kind::Cq), u32("reserved").unread()}},
     .response = kDestroyed, .driver_call = DriverCall::Destroy, .quirk = Command::ShortWrite},

    {.form = Form::Legacy, .opcode = 21, .name = "POLL_CQ", .handler = "ib_uverbs_poll_cq",
     .request = {"ib_uverbs_poll_cq", {response_address(), kCqHandle, u32("ne").as(Var::Count)}},
     .response = {"ib_uverbs_poll_cq_resp", {
         u32("count"), u32("reserved"),
         array("wc", kCompletion, times("count", kCompletion.size())).in("copy_wc_to_user")}},
     .extent = Extent::Completions},

    {.form = Form::Legacy, .opcode = 23, .name = "REQ_NOTIFY_CQ",
     .handler = "ib_uverbs_req_notify_cq",
     .request = {"ib_uverbs_req_notify_cq", {kCqHandle, u32("solicited_only")}}},

    {.form = Form::Extended, .opcode = 57, .name = "MODIFY_CQ", .handler = "ib_uverbs_ex_modify_cq",
     .request = {"ib_uverbs_ex_modify_cq", {
         kCqHandle, u32("attr_mask").hex(), nested("attr", kModeration), u32("reserved").zero()}}},

    {.form = Form::Method, .opcode = 0, .name = "CQ_CREATE", .handler = "UVERBS_METHOD_CQ_CREATE",
     .driver_call = DriverCall::CreateCq,
     .object = kObject.value("CQ"), .prefix = "UVERBS_ATTR_CREATE_CQ_",
     .attributes = {
         new_object(0, u64("handle").creates(Kind::Cq)), input(1, u32("cqe").as(Var::CqSize)),
         input(2, user_handle()), object(3, u64("comp_channel").handle(Kind::CompChannel)),
         input(4, u32("comp_vector")), input(5, u32("flags").named(kCqFlags).as(Var::CqFlags)),
         output(6, u32("resp_cqe").as(Var::CqSize)),
         object(7, u64("event_fd").handle(Kind::AsyncEventFile)),
         input(8, own_buffer(u64("buffer_va").hex().as(Var::OwnBuffer))),
         input(9, own_buffer(u64("buffer_length"))),
         object(10, own_buffer(u64("buffer_fd").as(Var::OwnBuffer))),
         input(11, own_buffer(u64("buffer_offset"))),
         input(12, umem("buf_umem").as(Var::OwnBuffer).since("7.2"))}},

    {.form = Form::Method, .opcode = 1, .name = "CQ_DESTROY", .handler = "UVERBS_METHOD_CQ_DESTROY",
     .object = kObject.value("CQ"), .prefix = "UVERBS_ATTR_DESTROY_CQ_",
     .attributes = {object(0, u64("handle").destroys(Kind::Cq)),
                    output(1, nested("resp", kDestroyed))}},
};
// clang-format on

}  // namespace

constinit const List<Command> kCqCommands = kCommands;

}  // namespace abi_model
