// What bnxt_re reads and writes beside the core's structs, and its own ioctl methods.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {
namespace {

// clang-format off
constexpr Symbols kWqeMode{"BNXT_QPLIB_WQE_MODE_", Symbols::Values, {
    {"STATIC", 0}, {"VARIABLE", 1}, {"INVALID", 2}}};
constexpr Symbols kQpMask{"BNXT_RE_QP_REQ_MASK_", Symbols::Flags, {{"FIXED_QUE_ATTR", 1, "7.2"}}};
constexpr Symbols kPageType{"BNXT_RE_ALLOC_", Symbols::Values, {
    {"WC_PAGE", 0}, {"DBR_BAR_PAGE", 1}, {"DBR_PAGE", 2}}};
constexpr Symbols kToggleType{"BNXT_RE_", Symbols::Values, {
    {"CQ_TOGGLE_MEM", 0}, {"SRQ_TOGGLE_MEM", 1}}};
constexpr Symbols kOwnObject{"BNXT_RE_OBJECT_", Symbols::Values, {
    {"ALLOC_PAGE", 0x1000}, {"NOTIFY_DRV", 0x1001}, {"GET_TOGGLE_MEM", 0x1002},
    {"DBR", 0x1003, "7.1"}, {"DEFAULT_DBR", 0x1004, "7.1"}}};

constexpr Layout kPacingCaps{"bnxt_re_packet_pacing_caps", {
    u32("qp_rate_limit_min"), u32("qp_rate_limit_max"), u32("supported_qpts").hex(),
    u32("reserved")}};

constexpr DriverData kData[] = {
    // mode stays STATIC unless the request says that the provider knows of another.
    {.call = DriverCall::AllocContext, .handler = "bnxt_re_alloc_ucontext",
     .request = {"bnxt_re_uctx_req", {u64("comp_mask").hex().whole()}},
     .response = {"bnxt_re_uctx_resp", {
         u32("dev_id"), u32("max_qp"), u32("pg_size"), u32("cqe_sz"), u32("max_cqd"), u32("rsvd"),
         u64("comp_mask").hex(), u32("chip_id0").hex(), u32("chip_id1").hex(),
         u32("mode").named(kWqeMode).as(Var::ContextVersion), u32("rsvd1")}},
     .extent = Extent::Fitted},

    {.call = DriverCall::QueryDevice, .handler = "bnxt_re_query_device",
     .response = {"bnxt_re_query_device_ex_resp", {
         nested("packet_pacing_caps", kPacingCaps).appended_in("7.0")}, "7.0"},
     .extent = Extent::Fitted},

    {.call = DriverCall::AllocPd, .handler = "bnxt_re_alloc_pd",
     .response = {"bnxt_re_pd_resp", {u32("pdid"), u32("dpi"), u64("dbr").hex()}},
     .extent = Extent::Fitted},

    // The hardware gets the kernel's own handle for a CQ or an SRQ, and the provider's for a QP.
    {.call = DriverCall::CreateCq, .handler = "bnxt_re_create_user_cq",
     .request = {"bnxt_re_cq_req", {
         u64("cq_va").hex().when(!given(Var::OwnBuffer)), u64("cq_handle").hex().unread(),
         u64("comp_mask").hex().appended_in("7.1")}},
     .response = {"bnxt_re_cq_resp", {
         u32("cqid"), u32("tail"), u32("phase"), u32("rsvd"), u64("comp_mask").hex()}},
     .extent = Extent::Fitted},

    {.call = DriverCall::ResizeCq, .handler = "bnxt_re_resize_cq",
     .request = {"bnxt_re_resize_cq_req", {u64("cq_va").hex()}}, .copy = DriverData::Whole},

    {.call = DriverCall::CreateSrq, .handler = "bnxt_re_create_srq",
     .request = {"bnxt_re_srq_req", {
         u64("srqva").hex().in("bnxt_re_init_user_srq"), u64("srq_handle").hex().unread()}},
     .copy = DriverData::Whole,
     .response = {"bnxt_re_srq_resp", {u32("srqid"), u32("rsvd"), u64("comp_mask").hex()}},
     .extent = Extent::Fitted},

    // Linux 6.12 ignores comp_mask, and has padding in place of sq_npsn.
    {.call = DriverCall::CreateQp, .handler = "bnxt_re_create_qp",
     .request = {"bnxt_re_qp_req", {
         u64("qpsva").hex().when(!given(Var::OwnSqBuffer)).in("bnxt_re_init_user_qp"),
         u64("qprva").hex().when(!given(Var::Srq) && !given(Var::OwnRqBuffer))
             .in("bnxt_re_init_user_qp"),
         u64("qp_handle").hex().cookie(), u64("comp_mask").named(kQpMask).when(kRobustUdata),
         u32("sq_slots").when(is(Var::ContextVersion, kWqeMode("VARIABLE")))
             .in("bnxt_re_init_qp_attr"),
         u32("sq_npsn").when(kRobustUdata && has("comp_mask", kQpMask("FIXED_QUE_ATTR")))
             .since("7.2").in("bnxt_re_init_qp_attr")}},
     .response = {"bnxt_re_qp_resp", {u32("qpid"), u32("rsvd")}}, .extent = Extent::Fitted},
};

constexpr MethodExtension kExtensions[] = {
    {"QP_CREATE", "bnxt_re_create_qp", "BNXT_RE_CREATE_QP_ATTR_",
     {object(0x1002, u64("dbr_handle").handle(Kind::DriverObject).since("7.2"))}},
};

constexpr Layout kDoorbells{"bnxt_re_db_region", {u32("dpi"), u32("reserved"), u64("reserved2")}};

constexpr Attribute kNew = new_object(0x1000, u64("handle").creates(Kind::DriverObject));
constexpr Attribute kDestroyed = object(0x1000, u64("handle").destroys(Kind::DriverObject));

constexpr Command kCommands[] = {
    {.form = Form::Method, .opcode = 0x1000, .name = "BNXT_RE_ALLOC_PAGE",
     .handler = "BNXT_RE_METHOD_ALLOC_PAGE",
     .object = kOwnObject.value("ALLOC_PAGE"), .driver = Driver::BnxtRe,
     .prefix = "BNXT_RE_ALLOC_PAGE_",
     .attributes = {
         kNew, input(0x1001, u64("type").named(kPageType)), output(0x1002, u32("dpi")),
         output(0x1003, u64("mmap_offset").hex()), output(0x1004, u32("mmap_length"))},
     .uapi = "BNXT_RE_METHOD_ALLOC_PAGE"},

    {.form = Form::Method, .opcode = 0x1001, .name = "BNXT_RE_DESTROY_PAGE",
     .handler = "alloc_page_obj_cleanup",
     .object = kOwnObject.value("ALLOC_PAGE"), .driver = Driver::BnxtRe,
     .prefix = "BNXT_RE_DESTROY_PAGE_", .attributes = {kDestroyed},
     .uapi = "BNXT_RE_METHOD_DESTROY_PAGE"},

    {.form = Form::Method, .opcode = 0x1000, .name = "BNXT_RE_NOTIFY_DRV",
     .handler = "BNXT_RE_METHOD_NOTIFY_DRV",
     .object = kOwnObject.value("NOTIFY_DRV"), .driver = Driver::BnxtRe,
     .uapi = "BNXT_RE_METHOD_NOTIFY_DRV"},

    // A kernel that does not know the handles goes by type and res_id, whatever else is sent.
    {.form = Form::Method, .opcode = 0x1000, .name = "BNXT_RE_GET_TOGGLE_MEM",
     .handler = "BNXT_RE_METHOD_GET_TOGGLE_MEM",
     .object = kOwnObject.value("GET_TOGGLE_MEM"), .driver = Driver::BnxtRe,
     .prefix = "BNXT_RE_TOGGLE_MEM_",
     .attributes = {
         kNew, input(0x1001, u64("type").named(kToggleType)), input(0x1002, u32("res_id")),
         output(0x1003, u64("mmap_page").hex()), output(0x1004, u32("mmap_offset")),
         output(0x1005, u32("mmap_length")),
         object(0x1006, u64("cq_handle").handle(Kind::Cq).since("7.3")),
         object(0x1007, u64("srq_handle").handle(Kind::Srq).since("7.3"))},
     .uapi = "BNXT_RE_METHOD_GET_TOGGLE_MEM"},

    {.form = Form::Method, .opcode = 0x1001, .name = "BNXT_RE_RELEASE_TOGGLE_MEM",
     .handler = "get_toggle_mem_obj_cleanup",
     .object = kOwnObject.value("GET_TOGGLE_MEM"), .driver = Driver::BnxtRe,
     .prefix = "BNXT_RE_RELEASE_TOGGLE_MEM_", .attributes = {kDestroyed},
     .uapi = "BNXT_RE_METHOD_RELEASE_TOGGLE_MEM"},

    {.form = Form::Method, .opcode = 0x1000, .name = "BNXT_RE_DBR_ALLOC",
     .handler = "BNXT_RE_METHOD_DBR_ALLOC", .since = "7.1",
     .object = kOwnObject.value("DBR"), .driver = Driver::BnxtRe, .prefix = "BNXT_RE_ALLOC_DBR_",
     .attributes = {kNew, output(0x1001, nested("attr", kDoorbells), Extent::Filled),
                    output(0x1002, u64("offset").hex())},
     .uapi = "BNXT_RE_METHOD_DBR_ALLOC"},

    {.form = Form::Method, .opcode = 0x1001, .name = "BNXT_RE_DBR_FREE",
     .handler = "bnxt_re_dbr_cleanup", .since = "7.1",
     .object = kOwnObject.value("DBR"), .driver = Driver::BnxtRe, .prefix = "BNXT_RE_FREE_DBR_",
     .attributes = {kDestroyed}, .uapi = "BNXT_RE_METHOD_DBR_FREE"},

    {.form = Form::Method, .opcode = 0x1002, .name = "BNXT_RE_GET_DEFAULT_DBR",
     .handler = "BNXT_RE_METHOD_GET_DEFAULT_DBR", .since = "7.1",
     .object = kOwnObject.value("DEFAULT_DBR"), .driver = Driver::BnxtRe,
     .prefix = "BNXT_RE_DEFAULT_DBR_",
     .attributes = {output(0x1000, nested("attr", kDoorbells), Extent::Filled)},
     .uapi = "BNXT_RE_METHOD_GET_DEFAULT_DBR"},
};
// clang-format on

constexpr List<Command> kMethods = kCommands;

}  // namespace

using enum DriverCall;
constinit const DriverModel kBnxtRe{
    .id = Driver::BnxtRe,
    .name = "bnxt_re",
    .parents = {"bnxt_en"},
    .data = kData,
    // An AH's number comes by a shared page.
    .without_data = {AllocMw, CreateAh, ModifyQp, ModifySrq, CreateWq, ModifyWq,
                     CreateIndirectionTable, CreateFlow, RegMr, ReregMr, AllocXrcd, Destroy},
    .extensions = kExtensions,
    .methods = &kMethods,
    .objects = &kOwnObject,
    .headers = {"bnxt_re-abi.h"}};

}  // namespace abi_model
