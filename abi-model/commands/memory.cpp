// Protection and XRC domains, memory regions and windows, device memory, DMA handles and dma-bufs.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {
namespace {

// clang-format off
constexpr Symbols kReregFlags{"IBV_REREG_MR_CHANGE_", Symbols::Flags, {
    {"TRANSLATION", 1}, {"PD", 2}, {"ACCESS", 4}}};
constexpr Symbols kNoFile{"", Symbols::Values, {{"-1", 0xffffffff}}};

constexpr Condition kTranslation = has("flags", kReregFlags("TRANSLATION"));
// irdma_rereg_user_mr holds the length against its limit before it looks at the flags.
constexpr Exceptions kLengthFirst{.also_if = is(Var::Driver, kDriverId("IRDMA"))};
constexpr Member kAccessFlags = u32("access_flags").named(kAccess).as(Var::Access);
constexpr Member kPdAttribute = u64("pd_handle").handle(Kind::Pd).as(Var::Pd);
constexpr uint16_t kMr = kObject.value("MR");

constexpr Command kCommands[] = {
    {.form = Form::Legacy, .opcode = 3, .name = "ALLOC_PD", .handler = "ib_uverbs_alloc_pd",
     .request = {"ib_uverbs_alloc_pd", {response_address()}},
     .response = {"ib_uverbs_alloc_pd_resp", {u32("pd_handle").creates(Kind::Pd)}},
     .driver_call = DriverCall::AllocPd, .inline_driver_data = true},

    {.form = Form::Legacy, .opcode = 4, .name = "DEALLOC_PD", .handler = "ib_uverbs_dealloc_pd",
     .request = {"ib_uverbs_dealloc_pd", {u32("pd_handle").destroys(Kind::Pd)}},
     .driver_call = DriverCall::Destroy},

    {.form = Form::Legacy, .opcode = 9, .name = "REG_MR", .handler = "ib_uverbs_reg_mr",
     .request = {"ib_uverbs_reg_mr", {
         response_address(), u64("start").hex().as(Var::Start), u64("length").as(Var::Length),
         u64("hca_va").hex().as(Var::Iova), u32("pd_handle").handle(Kind::Pd).as(Var::Pd),
         kAccessFlags}},
     .response = {"ib_uverbs_reg_mr_resp", {
         u32("mr_handle").creates(Kind::Mr), u32("lkey").hex().as(Var::Lkey),
         u32("rkey").hex().as(Var::Rkey)}},
     .driver_call = DriverCall::RegMr, .inline_driver_data = true},

    {.form = Form::Legacy, .opcode = 11, .name = "REREG_MR", .handler = "ib_uverbs_rereg_mr",
     .request = {"ib_uverbs_rereg_mr", {
         response_address(), u32("mr_handle").subject(Kind::Mr), u32("flags").named(kReregFlags),
         u64("start").hex().as(Var::Start).when(kTranslation),
         u64("length").as(Var::Length).when(kTranslation).except(kLengthFirst),
         u64("hca_va").hex().as(Var::Iova).when(kTranslation),
         u32("pd_handle").handle(Kind::Pd).as(Var::Pd).when(has("flags", kReregFlags("PD"))),
         kAccessFlags.when(has("flags", kReregFlags("ACCESS")))}},
     .response = {"ib_uverbs_rereg_mr_resp", {
         u32("lkey").hex().as(Var::Lkey), u32("rkey").hex().as(Var::Rkey)}},
     .driver_call = DriverCall::ReregMr, .inline_driver_data = true},

    {.form = Form::Legacy, .opcode = 13, .name = "DEREG_MR", .handler = "ib_uverbs_dereg_mr",
     .request = {"ib_uverbs_dereg_mr", {u32("mr_handle").destroys(Kind::Mr)}},
     .driver_call = DriverCall::Destroy},

    {.form = Form::Legacy, .opcode = 14, .name = "ALLOC_MW", .handler = "ib_uverbs_alloc_mw",
     .request = {"ib_uverbs_alloc_mw", {
         response_address(), u32("pd_handle").handle(Kind::Pd).as(Var::Pd), u8("mw_type"),
         bytes("reserved", 3).unread()}},
     .response = {"ib_uverbs_alloc_mw_resp", {
         u32("mw_handle").creates(Kind::Mw), u32("rkey").hex().as(Var::Rkey)}},
     .driver_call = DriverCall::AllocMw, .inline_driver_data = true},

    {.form = Form::Legacy, .opcode = 16, .name = "DEALLOC_MW", .handler = "ib_uverbs_dealloc_mw",
     .request = {"ib_uverbs_dealloc_mw", {u32("mw_handle").destroys(Kind::Mw)}}},

    {.form = Form::Legacy, .opcode = 37, .name = "OPEN_XRCD", .handler = "ib_uverbs_open_xrcd",
     .request = {"ib_uverbs_open_xrcd", {
         response_address(), s32("fd"), u32("oflags").hex().when(!is("fd", kNoFile("-1")))}},
     .response = {"ib_uverbs_open_xrcd_resp", {u32("xrcd_handle").creates(Kind::Xrcd)}},
     .driver_call = DriverCall::AllocXrcd, .inline_driver_data = true},

    {.form = Form::Legacy, .opcode = 38, .name = "CLOSE_XRCD", .handler = "ib_uverbs_close_xrcd",
     .request = {"ib_uverbs_close_xrcd", {u32("xrcd_handle").destroys(Kind::Xrcd)}},
     .driver_call = DriverCall::Destroy},

    {.form = Form::Method, .opcode = 0, .name = "PD_DESTROY", .handler = "uverbs_free_pd",
     .object = kObject.value("PD"), .prefix = "UVERBS_ATTR_DESTROY_PD_",
     .attributes = {object(0, u64("handle").destroys(Kind::Pd))}},

    {.form = Form::Method, .opcode = 0, .name = "MW_DESTROY", .handler = "uverbs_free_mw",
     .object = kObject.value("MW"), .prefix = "UVERBS_ATTR_DESTROY_MW_",
     .attributes = {object(0, u64("handle").destroys(Kind::Mw))}},

    {.form = Form::Method, .opcode = 0, .name = "XRCD_DESTROY", .handler = "uverbs_free_xrcd",
     .object = kObject.value("XRCD"), .prefix = "UVERBS_ATTR_DESTROY_XRCD_",
     .attributes = {object(0, u64("handle").destroys(Kind::Xrcd))}},

    {.form = Form::Method, .opcode = 0, .name = "DM_MR_REG", .handler = "UVERBS_METHOD_DM_MR_REG",
     .object = kMr, .prefix = "UVERBS_ATTR_REG_DM_MR_",
     .attributes = {
         new_object(0, u64("handle").creates(Kind::Mr)), input(1, u64("offset")),
         input(2, u64("length").as(Var::Length)), object(3, kPdAttribute), input(4, kAccessFlags),
         object(5, u64("dm_handle").handle(Kind::Dm)),
         output(6, u32("resp_lkey").hex().as(Var::Lkey)),
         output(7, u32("resp_rkey").hex().as(Var::Rkey))}},

    {.form = Form::Method, .opcode = 1, .name = "MR_DESTROY", .handler = "uverbs_free_mr",
     .object = kMr, .prefix = "UVERBS_ATTR_DESTROY_MR_",
     .attributes = {object(0, u64("handle").destroys(Kind::Mr))}},

    {.form = Form::Method, .opcode = 2, .name = "ADVISE_MR", .handler = "UVERBS_METHOD_ADVISE_MR",
     .object = kMr, .prefix = "UVERBS_ATTR_ADVISE_MR_",
     .attributes = {object(0, kPdAttribute), input(1, u64("advice")), input(2, u32("flags").hex()),
                    input(3, array("sge_list", kSge, kRest))}},

    {.form = Form::Method, .opcode = 3, .name = "QUERY_MR", .handler = "UVERBS_METHOD_QUERY_MR",
     .effect = Effect::ImportsKey, .object = kMr, .prefix = "UVERBS_ATTR_QUERY_MR_",
     .attributes = {
         object(0, u64("handle").handle(Kind::Mr)), output(1, u32("resp_lkey").hex().as(Var::Lkey)),
         output(2, u32("resp_rkey").hex()), output(3, u64("resp_length")),
         output(4, u64("resp_iova").hex())}},

    {.form = Form::Method, .opcode = 4, .name = "REG_DMABUF_MR",
     .handler = "UVERBS_METHOD_REG_DMABUF_MR", .object = kMr,
     .prefix = "UVERBS_ATTR_REG_DMABUF_MR_",
     .attributes = {
         new_object(0, u64("handle").creates(Kind::Mr)), object(1, kPdAttribute),
         input(2, u64("offset")), input(3, u64("length").as(Var::Length)),
         input(4, u64("iova").hex().as(Var::Iova)), input(5, s32("fd")), input(6, kAccessFlags),
         output(7, u32("resp_lkey").hex().as(Var::Lkey)),
         output(8, u32("resp_rkey").hex().as(Var::Rkey))}},

    // The kernel wants iova, and either addr or both fd and fd_offset.
    {.form = Form::Method, .opcode = 5, .name = "REG_MR", .handler = "UVERBS_METHOD_REG_MR",
     .driver_call = DriverCall::RegMr, .since = "6.17", .object = kMr,
     .prefix = "UVERBS_ATTR_REG_MR_",
     .attributes = {
         new_object(0, u64("handle").creates(Kind::Mr)), object(1, kPdAttribute),
         object(2, u64("dma_handle").handle(Kind::DmaHandle)),
         input(3, u64("iova").hex().as(Var::Iova)), input(4, u64("addr").hex().as(Var::Start)),
         input(5, u64("length").as(Var::Length)), input(6, kAccessFlags), object(7, u64("fd")),
         input(8, u64("fd_offset")), output(9, u32("resp_lkey").hex().as(Var::Lkey)),
         output(10, u32("resp_rkey").hex().as(Var::Rkey))}},

    {.form = Form::Method, .opcode = 0, .name = "DM_ALLOC", .handler = "UVERBS_METHOD_DM_ALLOC",
     .object = kObject.value("DM"), .prefix = "UVERBS_ATTR_ALLOC_DM_",
     .attributes = {new_object(0, u64("handle").creates(Kind::Dm)),
                    input(1, u64("length").as(Var::Length)), input(2, u32("alignment"))}},

    {.form = Form::Method, .opcode = 1, .name = "DM_FREE", .handler = "uverbs_free_dm",
     .object = kObject.value("DM"), .prefix = "UVERBS_ATTR_FREE_DM_",
     .attributes = {object(0, u64("handle").destroys(Kind::Dm))}},

    // The memory type has no payload: attr_data says it all.
    {.form = Form::Method, .opcode = 0, .name = "DMAH_ALLOC", .handler = "UVERBS_METHOD_DMAH_ALLOC",
     .since = "6.17", .object = kObject.value("DMAH"), .prefix = "UVERBS_ATTR_ALLOC_DMAH_",
     .attributes = {new_object(0, u64("handle").creates(Kind::DmaHandle)), input(1, u32("cpu_id")),
                    enum_input(2, opaque("tph_mem_type").zero()), input(3, u8("ph"))}},

    {.form = Form::Method, .opcode = 1, .name = "DMAH_FREE", .handler = "uverbs_free_dmah",
     .since = "6.17", .object = kObject.value("DMAH"), .prefix = "UVERBS_ATTR_FREE_DMA_",
     .attributes = {object(0, u64("handle").destroys(Kind::DmaHandle))}},

    // The handle is a dma-buf's descriptor, which ends as any other does.
    {.form = Form::Method, .opcode = 0, .name = "DMABUF_ALLOC",
     .handler = "UVERBS_METHOD_DMABUF_ALLOC", .since = "7.0",
     .object = kObject.value("DMABUF"), .prefix = "UVERBS_ATTR_ALLOC_DMABUF_",
     .attributes = {new_object(0, u64("handle")), input(1, u64("pgoff").hex())}},
};
// clang-format on

}  // namespace

constinit const List<Command> kMemoryCommands = kCommands;

}  // namespace abi_model
