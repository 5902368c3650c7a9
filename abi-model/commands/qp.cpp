// Queue pairs.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {
namespace {

// clang-format off
constexpr Symbols kCreateMask{"IB_UVERBS_CREATE_QP_MASK_", Symbols::Flags, {{"IND_TABLE", 1}}};

constexpr Condition kXrcTarget = is("qp_type", kQpType("XRC_RECV"));
constexpr Condition kReceives = !is("qp_type", kQpType("XRC_SEND", "XRC_RECV"));
constexpr Condition kIndirect = has("comp_mask", kCreateMask("IND_TABLE"));

// Only the extended form can have an indirection table, which changes several conditions.
constexpr Condition if_extended(bool extended, const Condition& condition) {
  return extended ? condition : Condition{};
}
constexpr Condition or_indirect(bool extended, const Condition& condition) {
  return extended ? condition || kIndirect : condition;
}

constexpr Layout kDomain{nullptr, {
    u32("").handle(Kind::Xrcd).when(kXrcTarget), u32("").handle(Kind::Pd).as(Var::Pd)}};

template <bool kExtended>
constexpr Layout kQpShape{nullptr, {
    user_handle(),
    one_of("pd_handle", 4, kDomain),
    u32("send_cq_handle").handle(Kind::Cq).as(Var::SendCq)
        .when(!kXrcTarget && if_extended(kExtended, !kIndirect || nonzero("max_send_wr"))),
    u32("recv_cq_handle").handle(Kind::Cq).as(Var::RecvCq)
        .when(kReceives && if_extended(kExtended, !kIndirect)),
    u32("srq_handle").handle(Kind::Srq).as(Var::Srq).when(nonzero("is_srq") && kReceives),
    u32("max_send_wr"),
    u32("max_recv_wr").when(or_indirect(kExtended, !is("qp_type", kQpType("XRC_SEND")))),
    u32("max_send_sge"),
    u32("max_recv_sge").when(or_indirect(kExtended, !is("qp_type", kQpType("XRC_SEND")))),
    u32("max_inline_data"),
    u8("sq_sig_all").as(Var::SignalAll),
    u8("qp_type").named(kQpType).as(Var::QpType),
    u8("is_srq").when(or_indirect(kExtended, kReceives))}};

constexpr Layout kCreated{"ib_uverbs_create_qp_resp", {
    u32("qp_handle").creates(Kind::Qp), u32("qpn").as(Var::QpNum), nested("", kQpLimits),
    u32("reserved")}};
constexpr Layout kCap{"ib_uverbs_qp_cap", {nested("", kQpLimits)}};
constexpr Layout kDestroyed{"ib_uverbs_destroy_qp_resp", {u32("events_reported")}};

constexpr Condition kGlobal = nonzero("is_global");
constexpr Layout kDest{"ib_uverbs_qp_dest", {
    bytes("dgid", 16).when(kGlobal), u32("flow_label").when(kGlobal), u16("dlid"),
    u16("reserved").unread(), u8("sgid_index").when(kGlobal), u8("hop_limit").when(kGlobal),
    u8("traffic_class").when(kGlobal), u8("sl"), u8("src_path_bits"), u8("static_rate"),
    u8("is_global"), u8("port_num")}};

constexpr Condition selected(const char* attribute) {
  return has("attr_mask", kQpAttr(attribute));
}
// Each end of an XRC connection has no use for the other's attributes.
constexpr Member unless_type(const Member& member, const char* type) {
  return member.when(!is(Var::SubjectQpType, kQpType(type))).in("modify_qp_mask");
}

constexpr Layout kModify{"ib_uverbs_modify_qp", {
    nested("dest", kDest).when(selected("AV")).in("copy_ah_attr_from_uverbs"),
    nested("alt_dest", kDest).when(selected("ALT_PATH")).in("copy_ah_attr_from_uverbs"),
    u32("qp_handle").subject(Kind::Qp),
    u32("attr_mask").named(kQpAttr).as(Var::Mask),
    u32("qkey").hex().when(selected("QKEY")),
    u32("rq_psn").when(selected("RQ_PSN")),
    u32("sq_psn").when(selected("SQ_PSN")),
    u32("dest_qp_num").when(selected("DEST_QPN")),
    u32("qp_access_flags").named(kAccess).when(selected("ACCESS_FLAGS")),
    u16("pkey_index").when(selected("PKEY_INDEX")),
    u16("alt_pkey_index").when(selected("ALT_PATH")),
    u8("qp_state").named(kQpState).as(Var::QpState).when(selected("STATE")),
    u8("cur_qp_state").named(kQpState).when(selected("CUR_STATE")),
    u8("path_mtu").named(kMtu).when(selected("PATH_MTU")),
    u8("path_mig_state").when(selected("PATH_MIG_STATE")),
    u8("en_sqd_async_notify").when(selected("EN_SQD_ASYNC_NOTIFY")),
    unless_type(u8("max_rd_atomic").when(selected("MAX_QP_RD_ATOMIC")), "XRC_RECV"),
    unless_type(u8("max_dest_rd_atomic").when(selected("MAX_DEST_RD_ATOMIC")), "XRC_SEND"),
    unless_type(u8("min_rnr_timer").when(selected("MIN_RNR_TIMER")), "XRC_SEND"),
    u8("port_num").when(selected("PORT")),
    u8("timeout").when(selected("TIMEOUT")),
    unless_type(u8("retry_cnt").when(selected("RETRY_CNT")), "XRC_RECV"),
    unless_type(u8("rnr_retry").when(selected("RNR_RETRY")), "XRC_RECV"),
    u8("alt_port_num").when(selected("ALT_PATH")),
    u8("alt_timeout").when(selected("ALT_PATH")),
    bytes("reserved", 2).unread()}};

constexpr Command kCommands[] = {
    {.form = Form::Legacy, .opcode = 26, .name = "MODIFY_QP", .handler = "modify_qp",
     .request = kModify, .driver_call = DriverCall::ModifyQp, .effect = Effect::ModifiesQp},

    {.form = Form::Extended, .opcode = 26, .name = "MODIFY_QP", .handler = "modify_qp",
     .request = {"ib_uverbs_ex_modify_qp", {
         base(kModify), u32("rate_limit").when(selected("RATE_LIMIT")), u32("reserved").unread()}},
     .response = {"ib_uverbs_ex_modify_qp_resp", {nested("", kResponseHead)}},
     .driver_call = DriverCall::ModifyQp, .effect = Effect::ModifiesQp},

    {.form = Form::Legacy, .opcode = 24, .name = "CREATE_QP", .handler = "ib_uverbs_create_qp",
     .request = {"ib_uverbs_create_qp", {
         response_address(), nested("", kQpShape<false>).in("create_qp"), u8("reserved").unread()}},
     .response = kCreated, .driver_call = DriverCall::CreateQp, .inline_driver_data = true},

    {.form = Form::Extended, .opcode = 24, .name = "CREATE_QP", .handler = "ib_uverbs_ex_create_qp",
     .request = {"ib_uverbs_ex_create_qp", {
         nested("", kQpShape<true>).in("create_qp"), u8("reserved").zero(),
         u32("comp_mask").named(kCreateMask),
         u32("create_flags").named(kQpCreateFlags).in("create_qp"),
         u32("rwq_ind_tbl_handle").handle(Kind::RwqIndTbl).as(Var::IndirectionTable)
             .when(kIndirect).in("create_qp"),
         u32("source_qpn").as(Var::SourceQpn)
             .when(has("create_flags", kQpCreateFlags("SOURCE_QPN"))).in("create_qp")}},
     .response = {"ib_uverbs_ex_create_qp_resp", {base(kCreated), nested("", kResponseHead)}},
     .driver_call = DriverCall::CreateQp},

    {.form = Form::Legacy, .opcode = 40, .name = "OPEN_QP", .handler = "ib_uverbs_open_qp",
     .request = {"ib_uverbs_open_qp", {
         response_address(), user_handle(), u32("pd_handle").handle(Kind::Xrcd), u32("qpn"),
         u8("qp_type").named(kQpType).as(Var::QpType), bytes("reserved", 7).unread()}},
     .response = kCreated, .inline_driver_data = true},

    {.form = Form::Legacy, .opcode = 25, .name = "QUERY_QP", .handler = "ib_uverbs_query_qp",
     .request = {"ib_uverbs_query_qp", {
         response_address(), u32("qp_handle").handle(Kind::Qp), u32("attr_mask").named(kQpAttr)}},
     .response = {"ib_uverbs_query_qp_resp", {
         nested("dest", kDest), nested("alt_dest", kDest), nested("", kQpLimits), u32("qkey").hex(),
         u32("rq_psn"), u32("sq_psn"), u32("dest_qp_num"), u32("qp_access_flags").named(kAccess),
         u16("pkey_index"), u16("alt_pkey_index"), u8("qp_state").named(kQpState),
         u8("cur_qp_state").named(kQpState), u8("path_mtu").named(kMtu), u8("path_mig_state"),
         u8("sq_draining"), u8("max_rd_atomic"), u8("max_dest_rd_atomic"), u8("min_rnr_timer"),
         u8("port_num"), u8("timeout"), u8("retry_cnt"), u8("rnr_retry"), u8("alt_port_num"),
         u8("alt_timeout"), u8("sq_sig_all"), bytes("reserved", 5)}}},

    {.form = Form::Legacy, .opcode = 27, .name = "DESTROY_QP", .handler = "ib_uverbs_destroy_qp",
     .request = {"ib_uverbs_destroy_qp", {
         response_address(), u32("qp_handle").destroys(Kind::Qp), u32("reserved").unread()}},
     .response = kDestroyed, .driver_call = DriverCall::Destroy},

    // Every handle that is present is looked up, whatever the QP's type.
    {.form = Form::Method, .opcode = 0, .name = "QP_CREATE", .handler = "UVERBS_METHOD_QP_CREATE",
     .driver_call = DriverCall::CreateQp,
     .object = kObject.value("QP"), .prefix = "UVERBS_ATTR_CREATE_QP_",
     .attributes = {
         new_object(0, u64("handle").creates(Kind::Qp)),
         object(1, u64("xrcd_handle").handle(Kind::Xrcd)),
         object(2, u64("pd_handle").handle(Kind::Pd).as(Var::Pd)),
         object(3, u64("srq_handle").handle(Kind::Srq).as(Var::Srq)),
         object(4, u64("send_cq_handle").handle(Kind::Cq).as(Var::SendCq)),
         object(5, u64("recv_cq_handle").handle(Kind::Cq).as(Var::RecvCq)),
         object(6, u64("ind_table_handle").handle(Kind::RwqIndTbl).as(Var::IndirectionTable)),
         input(7, user_handle()), input(8, nested("cap", kCap).then_zeros()),
         input(9, u64("type").named(kQpType).as(Var::QpType)),
         input(10, u32("flags").named(kQpCreateFlags).as(Var::QpCreateFlags)),
         input(11, u32("source_qpn").as(Var::SourceQpn)),
         object(12, u64("event_fd").handle(Kind::AsyncEventFile)),
         output(13, nested("resp_cap", kCap), Extent::Filled),
         output(14, u32("resp_qp_num").as(Var::QpNum)),
         input(15, umem("buf_umem").as(Var::OwnBuffer).since("7.2")),
         input(16, umem("rq_buf_umem").as(Var::OwnRqBuffer).since("7.2")),
         input(17, umem("sq_buf_umem").as(Var::OwnSqBuffer).since("7.2"))}},

    {.form = Form::Method, .opcode = 1, .name = "QP_DESTROY", .handler = "UVERBS_METHOD_QP_DESTROY",
     .object = kObject.value("QP"), .prefix = "UVERBS_ATTR_DESTROY_QP_",
     .attributes = {object(0, u64("handle").destroys(Kind::Qp)),
                    output(1, nested("resp", kDestroyed))}},
};
// clang-format on

}  // namespace

constinit const List<Command> kQpCommands = kCommands;

}  // namespace abi_model
