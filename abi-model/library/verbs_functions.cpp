// libibverbs, as rdma-core 44 and its providers for mlx4, mlx5 and rxe use their arguments.
#include "abi-model/library/flow_layouts.h"
#include "abi-model/library/queue_layouts.h"

namespace abi_model::library {
namespace {

// clang-format off
constexpr Condition selected(const char* attribute) {
  return has("attr_mask", kQpAttr(attribute));
}
// Each end of an XRC connection has no use for the other's attributes.
constexpr Member unless_type(const Member& member, const char* type) {
  return member.when(!is(Var::SubjectQpType, kQpType(type))).copied();
}

constexpr Layout kQpAttributes{"ibv_qp_attr", {
    u32("qp_state").when(selected("STATE")),
    u32("cur_qp_state").when(selected("CUR_STATE")),
    u32("path_mtu").when(selected("PATH_MTU")).tested(Branching::NotOnMlx4),
    u32("path_mig_state").when(selected("PATH_MIG_STATE")).copied(),
    u32("qkey").when(selected("QKEY")).copied(),
    u32("rq_psn").when(selected("RQ_PSN")).copied(),
    u32("sq_psn").when(selected("SQ_PSN")).copied(),
    u32("dest_qp_num").when(selected("DEST_QPN")).copied(),
    u32("qp_access_flags").when(selected("ACCESS_FLAGS")).copied(),
    nested("cap", kCapacities).unread(),
    nested("ah_attr", kAddress).sent_as("dest").when(selected("AV")).tested(Branching::NotOnMlx4),
    nested("alt_ah_attr", kAddress).sent_as("alt_dest").when(selected("ALT_PATH")).copied(),
    u16("pkey_index").when(selected("PKEY_INDEX")).copied(),
    u16("alt_pkey_index").when(selected("ALT_PATH")).copied(),
    u8("en_sqd_async_notify").when(selected("EN_SQD_ASYNC_NOTIFY")).copied(),
    u8("sq_draining").unread(),
    unless_type(u8("max_rd_atomic").when(selected("MAX_QP_RD_ATOMIC")), "XRC_RECV"),
    unless_type(u8("max_dest_rd_atomic").when(selected("MAX_DEST_RD_ATOMIC")), "XRC_SEND"),
    unless_type(u8("min_rnr_timer").when(selected("MIN_RNR_TIMER")), "XRC_SEND"),
    u8("port_num").when(selected("PORT")),
    u8("timeout").when(selected("TIMEOUT")).copied(),
    unless_type(u8("retry_cnt").when(selected("RETRY_CNT")), "XRC_RECV"),
    unless_type(u8("rnr_retry").when(selected("RNR_RETRY")), "XRC_RECV"),
    u8("alt_port_num").when(selected("ALT_PATH")).copied(),
    u8("alt_timeout").when(selected("ALT_PATH")).copied(), padding(1),
    u32("rate_limit").when(selected("RATE_LIMIT")).copied(), padding(4)}};

constexpr Layout kRateLimit{"ibv_qp_rate_limit_attr", {
    u32("rate_limit"), u32("max_burst_sz"), u16("typical_pkt_sz"), padding(2), u32("comp_mask")}};

constexpr Symbols kOpenMask{"IBV_QP_OPEN_ATTR_", Symbols::Flags, {
    {"NUM", 1}, {"XRCD", 2}, {"TYPE", 8}}};
constexpr Layout kQpOpenAttr{"ibv_qp_open_attr", {
    u32("comp_mask"),
    u32("qp_num").sent_as("qpn").when(has("comp_mask", kOpenMask("NUM"))).copied(),
    pointer("xrcd").when(has("comp_mask", kOpenMask("XRCD"))), cookie("qp_context"),
    u32("qp_type").when(has("comp_mask", kOpenMask("TYPE"))).copied(), padding(4)}};

constexpr Layout kSrqChanges{"ibv_srq_attr", {
    u32("max_wr").when(has("srq_attr_mask", kSrqAttr("MAX_WR"))).copied(), u32("max_sge").unread(),
    u32("srq_limit").when(has("srq_attr_mask", kSrqAttr("LIMIT"))).copied()}};

constexpr Symbols kCqMask{"IBV_CQ_INIT_ATTR_MASK_", Symbols::Flags, {{"FLAGS", 1}, {"PD", 2}}};
constexpr Member kChannel = pointer("channel").sent_as("comp_channel");
constexpr Member kVector = u32("comp_vector").copied();
constexpr Layout kCqInitAttr{"ibv_cq_init_attr_ex", {
    u32("cqe"), padding(4), cookie("cq_context"), kChannel, kVector, padding(4),
    u64("wc_flags").sent_as("flags"), u32("comp_mask").sent_as("flags"),
    u32("flags").when(has("comp_mask", kCqMask("FLAGS"))),
    pointer("parent_domain").when(has("comp_mask", kCqMask("PD")))}};
constexpr Layout kModeration{"ibv_moderate_cq", {u16("cq_count"), u16("cq_period")}};
// The kernel applies the moderation whatever the mask says.
constexpr Layout kCqChanges{"ibv_modify_cq_attr", {
    u32("attr_mask"), nested("moderate", kModeration).copied()}};

constexpr Symbols kWqInitMask{"IBV_WQ_INIT_ATTR_", Symbols::Flags, {{"FLAGS", 1}}};
constexpr Symbols kWqMask{"IBV_WQ_ATTR_", Symbols::Flags, {
    {"STATE", 1}, {"CURR_STATE", 2}, {"FLAGS", 4}}};
constexpr Layout kWqInitAttr{"ibv_wq_init_attr", {
    cookie("wq_context"), u32("wq_type").sent_as("wq_type type"), u32("max_wr"), u32("max_sge"),
    padding(4), pointer("pd"), pointer("cq"), u32("comp_mask"),
    u32("create_flags").sent_as("create_flags flags")
        .when(has("comp_mask", kWqInitMask("FLAGS")))}};
constexpr Layout kWqChanges{"ibv_wq_attr", {
    u32("attr_mask"), u32("wq_state").when(has("attr_mask", kWqMask("STATE"))),
    u32("curr_wq_state").when(has("attr_mask", kWqMask("CURR_STATE"))),
    u32("flags").when(has("attr_mask", kWqMask("FLAGS"))).copied(),
    u32("flags_mask").when(has("attr_mask", kWqMask("FLAGS")))}};
constexpr Layout kWqPointer{nullptr, {pointer("")}};
constexpr Layout kWqPointers{nullptr, {array("", kWqPointer, kRest)}};
constexpr Layout kTableInitAttr{"ibv_rwq_ind_table_init_attr", {
    u32("log_ind_tbl_size"), padding(4),
    pointer_in("ind_tbl", kWqPointers, two_to_the("log_ind_tbl_size", 8)), u32("comp_mask"),
    padding(4)}};

constexpr Symbols kXrcdMask{"IBV_XRCD_INIT_ATTR_", Symbols::Flags, {{"FD", 1}, {"OFLAGS", 2}}};
constexpr Symbols kNoFile{"", Symbols::Values, {{"-1", 0xffffffff}}};
constexpr Layout kXrcdInitAttr{"ibv_xrcd_init_attr", {
    u32("comp_mask"), s32("fd").when(has("comp_mask", kXrcdMask("FD"))).copied(),
    u32("oflags").when(has("comp_mask", kXrcdMask("OFLAGS")) && !is("fd", kNoFile("-1")))
        .copied()}};

constexpr Symbols kDomainMask{"IBV_PARENT_DOMAIN_INIT_ATTR_", Symbols::Flags, {{"ALLOCATORS", 1}}};
constexpr Condition kAllocates = has("comp_mask", kDomainMask("ALLOCATORS"));
constexpr Layout kParentDomain{"ibv_parent_domain_init_attr", {
    pointer("pd"), pointer("td"), u32("comp_mask"), padding(4),
    pointer("alloc").when(kAllocates).copied(), pointer("free").when(kAllocates).copied(),
    cookie("pd_context")}};
constexpr Layout kThreadDomain{"ibv_td_init_attr", {u32("comp_mask")}};
constexpr Layout kDeviceMemory{"ibv_alloc_dm_attr", {
    u64("length"), u32("log_align_req").sent_as("alignment"), u32("comp_mask")}};
constexpr Layout kCountersInitAttr{"ibv_counters_init_attr", {u32("comp_mask")}};
constexpr Layout kCounterPoint{"ibv_counter_attach_attr", {
    u32("counter_desc"), u32("index").copied(), u32("comp_mask")}};
constexpr Layout kQueryInput{"ibv_query_device_ex_input", {
    u32("comp_mask").tested(Branching::InHeader)}};
constexpr Layout kValues{"ibv_values_ex", {
    u32("comp_mask"), padding(4), bytes("raw_clock", 16).unread()}};

constexpr Layout kEntry{"ibv_sge", {u64("addr"), u32("length"), u32("lkey")}};
constexpr Layout kEntries{nullptr, {array("", kEntry, kRest).copied()}};

constexpr Symbols kRereg{"IBV_REREG_MR_CHANGE_", Symbols::Flags, {{"TRANSLATION", 1}, {"PD", 2}}};
constexpr Condition kMoves = has("flags", kRereg("TRANSLATION"));
constexpr Member kStart = pointer("addr").sent_as("start hca_va");
constexpr Member kRights = u32("access").sent_as("access_flags");
// The header's ibv_reg_mr passes the address twice.
constexpr Member kIova = u64("iova").sent_as("hca_va").when(!given(Var::IovaIsAddress)).copied();

constexpr Member kContext = pointer("context");
constexpr Member kPd = pointer("pd");
constexpr Member kQp = pointer("qp");
constexpr Member kGroupLid = u16("lid").sent_as("mlid").copied();
constexpr Member kPort = u8("port_num").sent_as("port_num port");

constexpr Function kFunctions[] = {
    {"ibv_close_device", Receiver::Context, {kContext}},
    {"ibv_query_device", Receiver::Context, {kContext, pointer("device_attr")}},
    {"query_device_ex", Receiver::Context,
     {kContext, pointer_to("input", kQueryInput), pointer("attr")}},
    {"query_rt_values", Receiver::Context, {kContext, pointer_to("values", kValues)}},
    {"ibv_query_port", Receiver::Context, {kContext, kPort, pointer("port_attr")}},
    {"query_port", Receiver::Context, {kContext, kPort, pointer("port_attr")}},
    {"ibv_query_gid", Receiver::Context,
     {kContext, kPort, u32("index").sent_as("gid_index"), pointer("gid")}},
    {"_ibv_query_gid_ex", Receiver::Context,
     {kContext, u32("port_num").sent_as("port_num port"), u32("gid_index"), pointer("entry"),
      u32("flags")}},
    {"_ibv_query_gid_table", Receiver::Context,
     {kContext, pointer("entries"), u64("max_entries"), u32("flags")}},
    {"ibv_query_pkey", Receiver::Context, {kContext, kPort, u32("index"), pointer("pkey")}},

    {"ibv_alloc_pd", Receiver::Context, {kContext}},
    {"ibv_dealloc_pd", Receiver::Object, {kPd}},
    {"alloc_td", Receiver::Context, {kContext, pointer_to("init_attr", kThreadDomain)}},
    {"dealloc_td", Receiver::Object, {pointer("td")}},
    {"alloc_parent_domain", Receiver::Context, {kContext, pointer_to("attr", kParentDomain)}},
    {"open_xrcd", Receiver::Context, {kContext, pointer_to("xrcd_init_attr", kXrcdInitAttr)}},
    {"close_xrcd", Receiver::Object, {pointer("xrcd")}},

    {"ibv_reg_mr", Receiver::Object, {kPd, kStart, u64("length"), kRights}},
    {"ibv_reg_mr_iova", Receiver::Object, {kPd, kStart, u64("length"), kIova, kRights}},
    {"ibv_reg_mr_iova2", Receiver::Object, {kPd, kStart, u64("length"), kIova, kRights}},
    {"ibv_reg_dmabuf_mr", Receiver::Object,
     {kPd, u64("offset"), u64("length"), u64("iova"), s32("fd"), kRights}},
    // Rights without IBV_REREG_MR_CHANGE_ACCESS are refused.
    {"ibv_rereg_mr", Receiver::Object,
     {pointer("mr"), u32("flags"), kPd.when(has("flags", kRereg("PD"))), kStart.when(kMoves),
      u64("length").when(kMoves), kRights}},
    {"ibv_dereg_mr", Receiver::Object, {pointer("mr")}},
    {"alloc_null_mr", Receiver::Object, {kPd}},
    {"advise_mr", Receiver::Object,
     {kPd, u32("advice"), u32("flags"),
      pointer_in("sg_list", kEntries, times("num_sge", kEntry.size())),
      u32("num_sge")}},
    {"alloc_mw", Receiver::Object, {kPd, u32("type").sent_as("mw_type")}},
    {"dealloc_mw", Receiver::Object, {pointer("mw")}},
    {"alloc_dm", Receiver::Context, {kContext, pointer_to("attr", kDeviceMemory)}},
    {"reg_dm_mr", Receiver::Object,
     {kPd, pointer("dm"), u64("dm_offset").sent_as("offset"), u64("length"), kRights}},
    {"free_dm", Receiver::Object, {pointer("dm")}},

    {"ibv_create_comp_channel", Receiver::Context, {kContext}},
    {"ibv_destroy_comp_channel", Receiver::Object, {pointer("channel")}},
    {"ibv_create_cq", Receiver::Context,
     {kContext, u32("cqe"), cookie("cq_context"), kChannel, kVector}},
    {"create_cq_ex", Receiver::Context, {kContext, pointer_to("cq_attr", kCqInitAttr)}},
    {"ibv_resize_cq", Receiver::Object, {pointer("cq"), u32("cqe")}},
    {"modify_cq", Receiver::Object, {pointer("cq"), pointer_to("attr", kCqChanges)}},
    {"ibv_destroy_cq", Receiver::Object, {pointer("cq")}},

    {"ibv_create_srq", Receiver::Object, {kPd, pointer_to("srq_init_attr", kSrqInitAttr)}},
    {"create_srq_ex", Receiver::Context,
     {kContext, pointer_to("srq_init_attr_ex", kSrqInitAttrEx<Maker::Verbs>)}},
    {"ibv_modify_srq", Receiver::Object,
     {pointer("srq"), pointer_to("srq_attr", kSrqChanges),
      u32("srq_attr_mask").sent_as("attr_mask")}},
    {"ibv_query_srq", Receiver::Object, {pointer("srq"), pointer("srq_attr")}},
    {"ibv_destroy_srq", Receiver::Object, {pointer("srq")}},

    {"ibv_create_qp", Receiver::Object,
     {kPd, pointer_to("qp_init_attr", kQpInitAttr<Maker::Verbs>)}},
    {"create_qp_ex", Receiver::Context,
     {kContext, pointer_to("qp_init_attr_ex", kQpInitAttrEx<Maker::Verbs>)}},
    {"open_qp", Receiver::Context, {kContext, pointer_to("qp_open_attr", kQpOpenAttr)}},
    {"ibv_modify_qp", Receiver::Qp, {kQp, pointer_to("attr", kQpAttributes), u32("attr_mask")},
     "MODIFY_QP"},
    {"modify_qp_rate_limit", Receiver::Qp, {kQp, pointer_to("attr", kRateLimit)}},
    {"ibv_query_qp", Receiver::Qp, {kQp, pointer("attr"), u32("attr_mask"), pointer("init_attr")}},
    {"ibv_destroy_qp", Receiver::Qp, {kQp}},
    {"ibv_set_ece", Receiver::Qp, {kQp, pointer_to("ece", kEce)}},
    {"ibv_query_ece", Receiver::Qp, {kQp, pointer("ece")}},

    {"create_wq", Receiver::Context, {kContext, pointer_to("wq_init_attr", kWqInitAttr)}},
    {"modify_wq", Receiver::Object, {pointer("wq"), pointer_to("wq_attr", kWqChanges)}},
    {"destroy_wq", Receiver::Object, {pointer("wq")}},
    {"create_rwq_ind_table", Receiver::Context,
     {kContext, pointer_to("init_attr", kTableInitAttr)}},
    {"destroy_rwq_ind_table", Receiver::Object, {pointer("rwq_ind_table")}},

    {"ibv_create_ah", Receiver::Object, {kPd, pointer_to("attr", kAddress)}, "CREATE_AH"},
    // The first word of the GRH is loaded even if there is none.
    {"ibv_create_ah_from_wc", Receiver::Object,
     {kPd, pointer_to("wc", kCompletion<true>), pointer_to("grh", kGrh<true>), kPort}, "CREATE_AH"},
    {"ibv_init_ah_from_wc", Receiver::Context,
     {kContext, kPort, pointer_to("wc", kCompletion<false>),
      pointer_to("grh", kGrh<false>), pointer("ah_attr")}},
    {"ibv_destroy_ah", Receiver::Object, {pointer("ah")}},
    {"ibv_attach_mcast", Receiver::Qp, {kQp, pointer_to("gid", kGid), kGroupLid}},
    {"ibv_detach_mcast", Receiver::Qp, {kQp, pointer_to("gid", kGid), kGroupLid}},

    {"ibv_create_flow", Receiver::Qp, {kQp, pointer_in("flow", kFlowAttr, kRest)}},
    {"ibv_destroy_flow", Receiver::Other, {pointer("flow_id")}},
    {"create_counters", Receiver::Context, {kContext, pointer_to("init_attr", kCountersInitAttr)}},
    {"attach_counters_point_flow", Receiver::Object,
     {pointer("counters"), pointer_to("attr", kCounterPoint), pointer("flow")}},
    {"read_counters", Receiver::Object,
     {pointer("counters"), pointer("counters_value"), u32("ncounters"),
      u32("flags")}},
    {"destroy_counters", Receiver::Object, {pointer("counters")}},
};
// clang-format on

}  // namespace

constinit const List<Function> kVerbsFunctions = kFunctions;

}  // namespace abi_model::library
