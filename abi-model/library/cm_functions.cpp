// librdmacm, as rdma-core 44 uses its arguments.
#include "abi-model/commands/cm_addresses.h"
#include "abi-model/library/queue_layouts.h"

namespace abi_model::library {
namespace {

// clang-format off
// Addresses go to the kernel as they are.
template <Purpose kFor>
constexpr Layout kSockaddr{nullptr, {any_address<kFor>("")}};

// A membership is found by comparing whole addresses.
constexpr Layout kWholeIn{"sockaddr_in", {
    u16("sin_family"), be16("sin_port"), u32("sin_addr"), bytes("sin_zero", 8)}};
constexpr Layout kWholeIn6{"sockaddr_in6", {
    u16("sin6_family"), be16("sin6_port"), be32("sin6_flowinfo"), bytes("sin6_addr", 16),
    u32("sin6_scope_id")}};
constexpr Layout kWholeIb{"sockaddr_ib", {
    u16("sib_family"), be16("sib_pkey"), be32("sib_flowinfo"), bytes("sib_addr", 16),
    u64("sib_sid"), u64("sib_sid_mask"), u64("sib_scope_id")}};
constexpr Layout kWholeFamilies{nullptr, {
    nested("", kWholeIn).when(is("sin_family", kFamily("INET"))),
    nested("", kWholeIn6).when(is("sin6_family", kFamily("INET6"))),
    nested("", kWholeIb).when(is("sib_family", kFamily("IB"))), u16("sa_family")}};
constexpr Layout kWholeAddress{nullptr, {one_of("", kWholeIb.size(), kWholeFamilies)}};

constexpr Symbols kJoinMask{"RDMA_CM_JOIN_MC_ATTR_", Symbols::Flags, {
    {"ADDRESS", 1}, {"JOIN_FLAGS", 2}}};
constexpr Layout kJoinAttr{"rdma_cm_join_mc_attr_ex", {
    u32("comp_mask"), u32("join_flags").when(has("comp_mask", kJoinMask("JOIN_FLAGS"))),
    pointer_to("addr", kSockaddr<Purpose::Group>).when(has("comp_mask", kJoinMask("ADDRESS")))}};

constexpr Condition kConnected = !is(Var::SubjectQpType, kQpType("UD"));
constexpr Condition kOwnQp = !given(Var::IdHasQp);

// There is private data only if both are set, and either may be looked at first.
constexpr Member kPrivateData = pointer_to_bytes("private_data", "private_data_len")
    .when(nonzero("private_data_len")).tested(Branching::EvenIfUnused);
constexpr Member kPrivateLength =
    u8("private_data_len").when(nonzero("private_data")).tested(Branching::EvenIfUnused);

constexpr Member depth(const char* name, const char* fields) {
  return u8(name).sent_as(fields).when(kConnected).tested(Branching::EvenIfUnused);
}
constexpr Member ib_only(const char* name) {
  return u8(name).when(kConnected).except(kNotOnIwarp).copied();
}
constexpr Member kRetries = ib_only("retry_count");

template <bool kAccepts>
constexpr Layout kConnParam{"rdma_conn_param", {
    kPrivateData, kPrivateLength,
    depth("responder_resources", "responder_resources max_dest_rd_atomic"),
    depth("initiator_depth", "initiator_depth max_rd_atomic"),
    ib_only("flow_control"), kAccepts ? kRetries.unread() : kRetries,
    ib_only("rnr_retry_count"),
    u8("srq").when(kOwnQp && kConnected).except(kNotOnIwarp).copied(),
    padding(1), u32("qp_num").when(kAccepts ? kOwnQp : kOwnQp && kConnected).copied(), padding(4)}};

constexpr Symbols kLevel{"RDMA_OPTION_", Symbols::Values, {{"ID", 0}, {"IB", 1}}};
constexpr Symbols kIdOption{"RDMA_OPTION_ID_", Symbols::Values, {
    {"TOS", 0}, {"REUSEADDR", 1}, {"AFONLY", 2}, {"ACK_TIMEOUT", 3}}};
constexpr Symbols kIbOption{"RDMA_OPTION_IB_", Symbols::Values, {{"PATH", 1}}};
constexpr Symbols kPathFlags{"", Symbols::Values, {{"GMP|PRIMARY|BIDIRECTIONAL", 0x2b}}};
constexpr Layout kPath{"ibv_path_data", {
    u32("flags"), u32("reserved").unread(),
    bytes("path", 64).sent_as("path_rec").when(is("flags", kPathFlags("GMP|PRIMARY|BIDIRECTIONAL")))
        .last().with(&Member::tracked, true)}};
constexpr Layout kPaths{nullptr, {array("", kPath, kRest).copied()}};
constexpr Layout kOptions{nullptr, {
    opaque("").copied().when(is("level", kLevel("ID")) &&
                             is("optname", kIdOption("TOS", "REUSEADDR", "AFONLY", "ACK_TIMEOUT"))),
    nested("", kPaths).sized(kRest)
        .when(is("level", kLevel("IB")) && is("optname", kIbOption("PATH")))}};
constexpr Layout kOptionValue{nullptr, {one_of("", 0, kOptions).sized(kRest)}};

constexpr Symbols kAddrinfoFlags{"RAI_", Symbols::Flags, {{"PASSIVE", 1}}};
constexpr Condition kPassive = has("ai_flags", kAddrinfoFlags("PASSIVE"));

// Without a name to look up, the hints are copied to the result, and count where that is used.
constexpr Condition kLooksUp = nonzero("node") || nonzero("service");
constexpr Condition kCopiesHints = !nonzero("node") && !nonzero("service");
constexpr Condition kNeedsSource =
    (!kPassive || !nonzero("node")) && (!kPassive || !nonzero("service"));
constexpr Layout kHintedSource{nullptr, {pointer("ai_src_addr").when(nonzero("ai_src_len"))}};
constexpr Layout kHints{"rdma_addrinfo", {
    u32("ai_flags"), u32("ai_family").when(kLooksUp), u32("ai_qp_type").when(kLooksUp),
    u32("ai_port_space").when(kLooksUp), u32("ai_src_len").when(kNeedsSource),
    u32("ai_dst_len").when(kCopiesHints), nested("", kHintedSource).when(kNeedsSource),
    pointer("ai_dst_addr").when(kCopiesHints && nonzero("ai_dst_len")),
    pointer("ai_src_canonname").unread(), pointer("ai_dst_canonname").unread(),
    // Only a host that runs ibacm looks at the route.
    u64("ai_route_len").unread().tested(Branching::EvenIfUnused), pointer("ai_route").unread(),
    u64("ai_connect_len").unread(), pointer("ai_connect").unread(), pointer("ai_next").unread()}};

constexpr Layout kEndpointSources{nullptr, {
    pointer_to("ai_src_addr", kSockaddr<Purpose::Bind>).when(kPassive),
    pointer_to("ai_src_addr", kSockaddr<Purpose::Source>).sent_as("src_addr")}};
constexpr Condition kInfiniBandPorts = is("ai_port_space", kPortSpace("IB"));
constexpr Layout kEndpoint{"rdma_addrinfo", {
    u32("ai_flags").as(Var::AddrinfoFlags), u32("ai_family").unread(),
    u32("ai_qp_type").sent_as("qp_type type")
        .when((kInfiniBandPorts || !kPassive) && (kInfiniBandPorts || nonzero("qp_init_attr"))),
    u32("ai_port_space").sent_as("ps"), u32("ai_src_len").sent_as("addr_size src_size"),
    u32("ai_dst_len").sent_as("dst_size").when(!kPassive),
    one_of("", 8, kEndpointSources).when(nonzero("ai_src_len")),
    pointer_to("ai_dst_addr", kSockaddr<Purpose::Destination>).sent_as("dst_addr").when(!kPassive),
    pointer("ai_src_canonname").unread(), pointer("ai_dst_canonname").unread(),
    u64("ai_route_len").sent_as("optlen").when(!kPassive),
    pointer_in("ai_route", kPaths, times("ai_route_len", 1)).sent_as("optval")
        .when(!kPassive && nonzero("ai_route_len")),
    u64("ai_connect_len").when(!kPassive),
    pointer("ai_connect").when(!kPassive && nonzero("ai_connect_len")),
    pointer("ai_next").unread()}};
constexpr Condition kListens = has(Var::AddrinfoFlags, kAddrinfoFlags("PASSIVE"));
// A listener only keeps a copy, for rdma_get_request.
constexpr Layout kEndpointQp{nullptr, {nested("", kQpInitAttr<Maker::Endpoint>).when(!kListens)}};

// The rest is the answer.
constexpr Layout kWantedState{nullptr, {u32("qp_state").copied()}};

constexpr Member kId = pointer("id");
constexpr Member kTimeout = u32("timeout_ms").copied();
constexpr const char* kMakesQp = "CREATE_QP QP_CREATE";
constexpr const char* kMakesSrq = "CREATE_SRQ CREATE_XSRQ SRQ_CREATE";

constexpr Function kFunctions[] = {
    {"rdma_get_devices", Receiver::Other, {pointer("num_devices")}},
    {"rdma_getaddrinfo", Receiver::Other,
     {string("node"), string("service"), pointer_to("hints", kHints), pointer("res")}},
    {"rdma_create_id", Receiver::Other,
     {pointer("channel"), kId, cookie("context"), u32("ps").sent_as("ps qp_type")}},
    {"rdma_destroy_id", Receiver::CmId, {kId}},
    {"rdma_create_ep", Receiver::Other,
     {kId, pointer_to("res", kEndpoint),
      pointer("pd").when(kListens || nonzero("qp_init_attr")),
      pointer_to("qp_init_attr", kEndpointQp)},
     "CREATE_ID BIND BIND_IP RESOLVE_ADDR RESOLVE_IP SET_OPTION CREATE_QP QP_CREATE"},
    {"rdma_migrate_id", Receiver::CmId, {kId, pointer("channel")}},
    {"rdma_get_cm_event", Receiver::Other, {pointer("channel"), pointer("event")}},
    {"rdma_set_option", Receiver::CmId,
     {kId, u32("level").copied(), u32("optname").copied(),
      pointer_in("optval", kOptionValue, times("optlen", 1)), u32("optlen").copied()}},
    {"rdma_set_local_ece", Receiver::CmId, {kId, pointer_to("ece", kEce)}},

    {"rdma_bind_addr", Receiver::CmId, {kId, pointer_to("addr", kSockaddr<Purpose::Bind>)}},
    {"rdma_resolve_addr", Receiver::CmId,
     {kId, pointer_to("src_addr", kSockaddr<Purpose::Source>).sent_as("src_addr"),
      pointer_to("dst_addr", kSockaddr<Purpose::Destination>).sent_as("dst_addr"), kTimeout}},
    {"rdma_resolve_route", Receiver::CmId, {kId, kTimeout}},

    {"rdma_create_qp", Receiver::CmId,
     {kId, pointer("pd"), pointer_to("qp_init_attr", kQpInitAttr<Maker::Cm>)}, kMakesQp},
    {"rdma_create_qp_ex", Receiver::CmId,
     {kId, pointer_to("qp_init_attr", kQpInitAttrEx<Maker::Cm>)}, kMakesQp},
    {"rdma_create_srq", Receiver::CmId,
     {kId, pointer("pd"), pointer_to("attr", kSrqInitAttr)}, kMakesSrq},
    {"rdma_create_srq_ex", Receiver::CmId,
     {kId, pointer_to("attr", kSrqInitAttrEx<Maker::Cm>)}, kMakesSrq},
    {"rdma_init_qp_attr", Receiver::CmId,
     {kId, pointer_to("qp_attr", kWantedState), pointer("qp_attr_mask")}},

    {"rdma_listen", Receiver::CmId, {kId, u32("backlog").copied()}},
    {"rdma_get_request", Receiver::CmId, {pointer("listen"), kId}},
    {"rdma_connect", Receiver::CmId, {kId, pointer_to("conn_param", kConnParam<false>)}},
    {"rdma_accept", Receiver::CmId, {kId, pointer_to("conn_param", kConnParam<true>)}, "ACCEPT"},
    {"rdma_reject", Receiver::CmId, {kId, kPrivateData, kPrivateLength}},
    {"rdma_reject_ece", Receiver::CmId, {kId, kPrivateData, kPrivateLength}},
    {"rdma_establish", Receiver::CmId, {kId}},
    {"rdma_notify", Receiver::CmId, {kId, u32("event").copied()}},
    {"rdma_disconnect", Receiver::CmId, {kId}},

    {"rdma_join_multicast", Receiver::CmId,
     {kId, pointer_to("addr", kSockaddr<Purpose::Group>), cookie("context")}},
    {"rdma_join_multicast_ex", Receiver::CmId,
     {kId, pointer_to("mc_join_attr", kJoinAttr), cookie("context")}},
    {"rdma_leave_multicast", Receiver::CmId, {kId, pointer_to("addr", kWholeAddress)}},
};
// clang-format on

}  // namespace

constinit const List<Function> kCmFunctions = kFunctions;

}  // namespace abi_model::library
