// The commands of rdma_cm.
#include "abi-model/commands/cm_addresses.h"

namespace abi_model {
namespace {

// clang-format off
constexpr Symbols kQuery{"RDMA_USER_CM_QUERY_", Symbols::Values, {
    {"ADDR", 0}, {"PATH", 1}, {"GID", 2}, {"IB_SERVICE", 3, "6.18"}}};
constexpr Symbols kServiceFlags{"RDMA_USER_CM_IB_SERVICE_FLAG_", Symbols::Flags, {
    {"ID", 1}, {"NAME", 2}}};
constexpr Symbols kLevel{"RDMA_OPTION_", Symbols::Values, {{"ID", 0}, {"IB", 1}}};
constexpr Symbols kIdOption{"RDMA_OPTION_ID_", Symbols::Values, {
    {"TOS", 0}, {"REUSEADDR", 1}, {"AFONLY", 2}, {"ACK_TIMEOUT", 3}}};
constexpr Symbols kIbOption{"RDMA_OPTION_IB_", Symbols::Values, {{"PATH", 1}}};
constexpr Symbols kPathFlags{"IBV_PATH_FLAG_", Symbols::Values, {
    {"GMP|PRIMARY|BIDIRECTIONAL", 0x2b}}};

constexpr Member kId = u32("id").subject(Kind::CmId);
// Events are dropped while an id's uid is 0, so it is more than a cookie.
constexpr Member kUid = u64("uid").hex().as(Var::UserHandle).in("ucma_event_handler");
constexpr Member kGroupUid = u64("uid").hex().cookie().as(Var::UserHandle);
constexpr Member kPrivateData = bytes("private_data", 256).up_to("private_data_len");

constexpr Condition kDatagram = is(Var::SubjectQpType, kQpType("UD"));
constexpr Condition kValid = nonzero("valid");

constexpr Layout kConnectParam{"rdma_ucm_conn_param", {
    u32("qp_num").when(!kDatagram), u32("qkey").hex().unread(), kPrivateData,
    u8("private_data_len"), u8("srq").when(!kDatagram).except(kNotOnIwarp),
    u8("responder_resources").when(!kDatagram), u8("initiator_depth").when(!kDatagram),
    u8("flow_control").when(!kDatagram).except(kNotOnIwarp),
    u8("retry_count").when(!kDatagram).except(kNotOnIwarp),
    u8("rnr_retry_count").when(!kDatagram).except(kNotOnIwarp), u8("valid").in("ucma_connect")}};

constexpr Condition kReply = kValid && !kDatagram;
constexpr Layout kAcceptParam{"rdma_ucm_conn_param", {
    u32("qp_num").when(kValid),
    u32("qkey").hex().when(kValid && kDatagram && is(Var::BoundFamily, kFamily("IB")))
        .in("cma_send_sidr_rep"),
    kPrivateData.when(kValid), u8("private_data_len").when(kValid),
    u8("srq").when(kReply).except(kNotOnIwarp),
    u8("responder_resources").when(kReply), u8("initiator_depth").when(kReply),
    u8("flow_control").when(kReply).except(kNotOnIwarp), u8("retry_count").unread(),
    u8("rnr_retry_count").when(kReply).except(kNotOnIwarp), u8("valid").in("ucma_accept")}};

constexpr Layout kEce{"rdma_ucm_ece", {u32("vendor_id").hex(), u32("attr_mod").hex()}};

constexpr Layout kPathData{"ib_path_rec_data", {
    u32("flags").hex(), u32("reserved").unread(),
    bytes("path_rec", 64).when(is("flags", kPathFlags("GMP|PRIMARY|BIDIRECTIONAL"))).last()}};
constexpr Layout kOptions{nullptr, {
    opaque("").in("ucma_set_option_id").when(
        is("level", kLevel("ID")) &&
        is("optname", kIdOption("TOS", "REUSEADDR", "AFONLY", "ACK_TIMEOUT"))),
    array("", kPathData, kRest).in("ucma_set_ib_path")
        .when(is("level", kLevel("IB")) && is("optname", kIbOption("PATH"))),
    opaque("").undecoded()}};
constexpr Layout kOptionValue{nullptr, {one_of("", 0, kOptions).sized(kRest)}};

constexpr Layout kUserPath{"ib_user_path_rec", {
    bytes("dgid", 16), bytes("sgid", 16), be16("dlid"), be16("slid"), u32("raw_traffic"),
    be32("flow_label"), u32("reversible"), u32("mtu").named(kMtu), be16("pkey"), u8("hop_limit"),
    u8("traffic_class"), u8("numb_path"), u8("sl"), u8("mtu_selector"), u8("rate_selector"),
    u8("rate"), u8("packet_life_time_selector"), u8("packet_life_time"), u8("preference")}};

constexpr Layout kAddresses{"rdma_ucm_query_addr_resp", {
    bytes("node_guid", 8), u8("port_num"), u8("reserved"), be16("pkey"), u16("src_size"),
    u16("dst_size"), bytes("src_addr", 128), bytes("dst_addr", 128), u32("ibdev_index"),
    u32("reserved1")}};

constexpr Layout kConnectionEvent{"rdma_ucm_conn_param", {
    u32("qp_num"), u32("qkey").hex(), kPrivateData, u8("private_data_len"), u8("srq"),
    u8("responder_resources"), u8("initiator_depth"), u8("flow_control"), u8("retry_count"),
    u8("rnr_retry_count"), u8("valid")}};
constexpr Layout kDatagramEvent{"rdma_ucm_ud_param", {
    u32("qp_num"), u32("qkey").hex(), nested("ah_attr", kAhAttr), kPrivateData,
    u8("private_data_len").as(Var::UdEventLength), bytes("reserved", 7)}};
// Only a datagram event reaches as far as its own private_data_len.
constexpr Layout kEventParam{nullptr, {
    bytes("arg32", 8).since("6.18").when(is("event", kCmEvent("USER", "INTERNAL"))),
    nested("ud", kDatagramEvent).when(nonzero("private_data_len")),
    nested("conn", kConnectionEvent)}};

// The kernel takes only the first, and hands it back in the event.
constexpr Layout kWrittenParam{nullptr, {
    u64("arg").hex().cookie(), bytes("conn", kConnectionEvent.size()).unread(),
    bytes("ud", kDatagramEvent.size()).unread()}};

constexpr Layout kService{"rdma_ucm_ib_service", {
    u64("service_id").hex().when(has("flags", kServiceFlags("ID"))),
    bytes("service_name", 64).string().when(has("flags", kServiceFlags("NAME"))),
    u32("flags").named(kServiceFlags), u32("reserved").unread()}};
constexpr Layout kServiceRecord{"ib_user_service_rec", {
    bytes("id", 8), bytes("gid", 16), be16("pkey"), bytes("reserved", 2), be32("lease"),
    bytes("key", 16), bytes("name", 64), bytes("data_8", 16), bytes("data_16", 16),
    bytes("data_32", 16), bytes("data_64", 16)}};

constexpr Layout kEventsReported{"rdma_ucm_destroy_id_resp", {u32("events_reported")}};
constexpr Layout kJoined{"rdma_ucm_create_id_resp", {u32("id").creates(Kind::CmMulticast)}};

constexpr Command kCommands[] = {
    {.form = Form::Cm, .opcode = 0, .name = "CREATE_ID", .handler = "ucma_create_id",
     .request = {"rdma_ucm_create_id", {
         kUid, response_address(), u16("ps").named(kPortSpace).as(Var::PortSpace),
         u8("qp_type").named(kQpType).as(Var::QpType).when(is("ps", kPortSpace("IB")))
             .in("ucma_get_qp_type"),
         bytes("reserved", 5).unread()}},
     .response = {"rdma_ucm_create_id_resp", {u32("id").creates(Kind::CmId)}},
     .extent = Extent::Fitted},

    {.form = Form::Cm, .opcode = 1, .name = "DESTROY_ID", .handler = "ucma_destroy_id",
     .request = {"rdma_ucm_destroy_id", {
         response_address(), u32("id").destroys(Kind::CmId), u32("reserved").unread()}},
     .response = kEventsReported, .extent = Extent::Fitted},

    {.form = Form::Cm, .opcode = 2, .name = "BIND_IP", .handler = "ucma_bind_ip",
     .request = {"rdma_ucm_bind_ip", {
         u64("response").hex().unread(),
         ip_address<Purpose::Bind>("addr").in("rdma_bind_addr_dst"), kId}}},

    {.form = Form::Cm, .opcode = 3, .name = "RESOLVE_IP", .handler = "ucma_resolve_ip",
     .request = {"rdma_ucm_resolve_ip", {
         ip_address<Purpose::Source>("src_addr"),
         ip_address<Purpose::Destination>("dst_addr").in("rdma_resolve_addr"), kId,
         u32("timeout_ms").in("rdma_resolve_ip")}}},

    {.form = Form::Cm, .opcode = 4, .name = "RESOLVE_ROUTE", .handler = "ucma_resolve_route",
     .request = {"rdma_ucm_resolve_route", {kId, u32("timeout_ms").in("rdma_resolve_route")}}},

    {.form = Form::Cm, .opcode = 5, .name = "QUERY_ROUTE", .handler = "ucma_query_route",
     .request = {"rdma_ucm_query", {response_address(), kId, u32("option").unread()}},
     .response = {"rdma_ucm_query_route_resp", {
         bytes("node_guid", 8), array("ib_route", kUserPath, 2), bytes("src_addr", 28),
         bytes("dst_addr", 28), u32("num_paths"), u8("port_num"), bytes("reserved", 3),
         u32("ibdev_index"), u32("reserved1")}},
     .extent = Extent::Fitted},

    {.form = Form::Cm, .opcode = 6, .name = "CONNECT", .handler = "ucma_connect",
     .request = {"rdma_ucm_connect", {
         nested("conn_param", kConnectParam).in("cma_connect_ib"), kId, u32("reserved").unread(),
         nested("ece", kEce).whole().when(!kDatagram).except(kNotOnIwarp).in("cma_connect_ib")}},
     .quirk = Command::HonoursLength},

    {.form = Form::Cm, .opcode = 7, .name = "LISTEN", .handler = "ucma_listen",
     .request = {"rdma_ucm_listen", {kId, u32("backlog")}}},

    {.form = Form::Cm, .opcode = 8, .name = "ACCEPT", .handler = "ucma_accept",
     .request = {"rdma_ucm_accept", {
         kUid.when(nonzero("conn_param.valid")),
         nested("conn_param", kAcceptParam).in("cma_accept_ib"), kId, u32("reserved").unread(),
         nested("ece", kEce).whole().when(nonzero("conn_param.valid") || kDatagram)
             .except(kNotOnIwarp).in("rdma_accept")}},
     .quirk = Command::HonoursLength},

    {.form = Form::Cm, .opcode = 9, .name = "REJECT", .handler = "ucma_reject",
     .request = {"rdma_ucm_reject", {
         kId, u8("private_data_len"), u8("reason"), bytes("reserved", 2).unread(), kPrivateData}}},

    {.form = Form::Cm, .opcode = 10, .name = "DISCONNECT", .handler = "ucma_disconnect",
     .request = {"rdma_ucm_disconnect", {kId}}},

    {.form = Form::Cm, .opcode = 11, .name = "INIT_QP_ATTR", .handler = "ucma_init_qp_attr",
     .request = {"rdma_ucm_init_qp_attr", {
         response_address(), kId, u32("qp_state").named(kQpState)}},
     .response = {"ib_uverbs_qp_attr", {
         u32("qp_attr_mask").named(kQpAttr).as(Var::CmQpMask), u32("qp_state").named(kQpState),
         u32("cur_qp_state").named(kQpState), u32("path_mtu").named(kMtu), u32("path_mig_state"),
         u32("qkey").hex(), u32("rq_psn"), u32("sq_psn"), u32("dest_qp_num"),
         u32("qp_access_flags").named(kAccess), nested("ah_attr", kAhAttr),
         nested("alt_ah_attr", kAhAttr), nested("", kQpLimits), u16("pkey_index"),
         u16("alt_pkey_index"), u8("en_sqd_async_notify"), u8("sq_draining"), u8("max_rd_atomic"),
         u8("max_dest_rd_atomic"), u8("min_rnr_timer"), u8("port_num"), u8("timeout"),
         u8("retry_cnt"), u8("rnr_retry"), u8("alt_port_num"), u8("alt_timeout"),
         bytes("reserved", 5)}},
     .extent = Extent::Fitted},

    // The id is new only in a connection request, which report_creation tells by Var::Event.
    {.form = Form::Cm, .opcode = 12, .name = "GET_EVENT", .handler = "ucma_get_event",
     .request = {"rdma_ucm_get_event", {response_address()}},
     .response = {"rdma_ucm_event_resp", {
         u64("uid").hex().as(Var::UserHandle), u32("id").creates(Kind::CmId),
         u32("event").named(kCmEvent).as(Var::Event), s32("status"),
         one_of("param", kDatagramEvent.size(), kEventParam), u32("reserved"), nested("ece",
         kEce)}},
     .extent = Extent::Fitted},

    {.form = Form::Cm, .opcode = 14, .name = "SET_OPTION", .handler = "ucma_set_option",
     .request = {"rdma_ucm_set_option", {
         pointer_in("optval", kOptionValue, times("optlen", 1)), kId, u32("level").named(kLevel),
         u32("optname"), u32("optlen")}}},

    {.form = Form::Cm, .opcode = 15, .name = "NOTIFY", .handler = "ucma_notify",
     .request = {"rdma_ucm_notify", {kId, u32("event")}}},

    {.form = Form::Cm, .opcode = 16, .name = "JOIN_IP_MCAST", .handler = "ucma_join_ip_multicast",
     .request = {"rdma_ucm_join_ip_mcast", {
         response_address(), kGroupUid, ip_address<Purpose::Group>("addr").in("cma_set_mgid"),
         kId}},
     .response = kJoined, .extent = Extent::Fitted},

    {.form = Form::Cm, .opcode = 17, .name = "LEAVE_MCAST", .handler = "ucma_leave_multicast",
     .request = {"rdma_ucm_destroy_id", {
         response_address(), u32("id").destroys(Kind::CmMulticast), u32("reserved").unread()}},
     .response = kEventsReported, .extent = Extent::Fitted},

    {.form = Form::Cm, .opcode = 18, .name = "MIGRATE_ID", .handler = "ucma_migrate_id",
     .request = {"rdma_ucm_migrate_id", {response_address(), kId, s32("fd")}},
     .response = {"rdma_ucm_migrate_resp", {u32("events_reported")}},
     .extent = Extent::Fitted, .quirk = Command::IgnoresOutLength},

    {.form = Form::Cm, .opcode = 19, .name = "QUERY", .handler = "ucma_query",
     .request = {"rdma_ucm_query", {
         response_address(), kId, u32("option").named(kQuery).as(Var::Option)}},
     .responses = {
         {is(Var::Option, kQuery("ADDR", "GID")), kAddresses, Extent::Fitted},
         {is(Var::Option, kQuery("PATH")),
          {"rdma_ucm_query_path_resp", {
              u32("num_paths"), u32("reserved"),
              array("path_data", kPathData, times("num_paths", kPathData.size()))
                  .in("ucma_query_path")}},
          Extent::Entries},
         {is(Var::Option, kQuery("IB_SERVICE")),
          {"rdma_ucm_query_ib_service_resp", {
              u32("num_service_recs"), u32("reserved"),
              array("recs", kServiceRecord, times("num_service_recs", kServiceRecord.size()))
                  .in("ucma_query_ib_service")}, "6.18"},
          Extent::EntriesIfRoom}}},

    {.form = Form::Cm, .opcode = 20, .name = "BIND", .handler = "ucma_bind",
     .request = {"rdma_ucm_bind", {
         kId, u16("addr_size"), u16("reserved").zero(),
         any_address<Purpose::Bind>("addr").in("rdma_bind_addr_dst")}}},

    {.form = Form::Cm, .opcode = 21, .name = "RESOLVE_ADDR", .handler = "ucma_resolve_addr",
     .request = {"rdma_ucm_resolve_addr", {
         kId, u32("timeout_ms").in("rdma_resolve_ip"), u16("src_size"), u16("dst_size"),
         u32("reserved").zero(), any_address<Purpose::Source>("src_addr"),
         any_address<Purpose::Destination>("dst_addr").in("rdma_resolve_addr")}}},

    {.form = Form::Cm, .opcode = 22, .name = "JOIN_MCAST", .handler = "ucma_process_join",
     .request = {"rdma_ucm_join_mcast", {
         response_address(), kGroupUid, kId, u16("addr_size"), u16("join_flags"),
         any_address<Purpose::Group>("addr").in("cma_set_mgid")}},
     .response = kJoined, .extent = Extent::Fitted},

    {.form = Form::Cm, .opcode = 23, .name = "RESOLVE_IB_SERVICE",
     .handler = "ucma_resolve_ib_service",
     .request = {"rdma_ucm_resolve_ib_service", {
         kId, u32("reserved").unread(), nested("ibs", kService).in("cma_resolve_ib_service")}},
     .since = "6.18"},

    {.form = Form::Cm, .opcode = 24, .name = "WRITE_CM_EVENT", .handler = "ucma_write_cm_event",
     .request = {"rdma_ucm_write_cm_event", {
         kId, u32("reserved").unread(), u32("event").named(kCmEvent), s32("status").cookie(),
         one_of("param", kDatagramEvent.size(), kWrittenParam)}},
     .since = "6.18"},
};
// clang-format on

}  // namespace

constinit const List<Command> kCmCommands = kCommands;

}  // namespace abi_model
