// Contexts, queries of the device, event files and counters.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {
namespace {

// clang-format off
constexpr Layout kDeviceAttr{"ib_uverbs_query_device_resp", {
    u64("fw_ver").hex(), bytes("node_guid", 8), bytes("sys_image_guid", 8),
    u64("max_mr_size").hex(), u64("page_size_cap").hex(), u32("vendor_id").hex(),
    u32("vendor_part_id"), u32("hw_ver"), u32("max_qp"), u32("max_qp_wr"),
    u32("device_cap_flags").hex(), u32("max_sge"), u32("max_sge_rd"), u32("max_cq"), u32("max_cqe"),
    u32("max_mr"), u32("max_pd"), u32("max_qp_rd_atom"), u32("max_ee_rd_atom"),
    u32("max_res_rd_atom"), u32("max_qp_init_rd_atom"), u32("max_ee_init_rd_atom"),
    u32("atomic_cap"), u32("max_ee"), u32("max_rdd"), u32("max_mw"), u32("max_raw_ipv6_qp"),
    u32("max_raw_ethy_qp"), u32("max_mcast_grp"), u32("max_mcast_qp_attach"),
    u32("max_total_mcast_qp_attach"), u32("max_ah"), u32("max_fmr"), u32("max_map_per_fmr"),
    u32("max_srq"), u32("max_srq_wr"), u32("max_srq_sge"), u16("max_pkeys"),
    u8("local_ca_ack_delay"), u8("phys_port_cnt"), bytes("reserved", 4)}};

constexpr Layout kTransportCaps{nullptr, {
    u32("rc_odp_caps").hex(), u32("uc_odp_caps").hex(), u32("ud_odp_caps").hex()}};
constexpr Layout kOdpCaps{"ib_uverbs_odp_caps", {
    u64("general_caps").hex(), nested("per_transport_caps", kTransportCaps), u32("reserved")}};
constexpr Layout kRssCaps{"ib_uverbs_rss_caps", {
    u32("supported_qpts").hex(), u32("max_rwq_indirection_tables"),
    u32("max_rwq_indirection_table_size"), u32("reserved")}};
constexpr Layout kTmCaps{"ib_uverbs_tm_caps", {
    u32("max_rndv_hdr_size"), u32("max_num_tags"), u32("flags").hex(), u32("max_ops"),
    u32("max_sge"), u32("reserved")}};
constexpr Layout kModerationCaps{"ib_uverbs_cq_moderation_caps", {
    u16("max_cq_moderation_count"), u16("max_cq_moderation_period"), u32("reserved")}};

constexpr Layout kPortAttr{"ib_uverbs_query_port_resp", {
    u32("port_cap_flags").hex(), u32("max_msg_sz"), u32("bad_pkey_cntr"), u32("qkey_viol_cntr"),
    u32("gid_tbl_len"), u16("pkey_tbl_len"), u16("lid"), u16("sm_lid"), u8("state"),
    u8("max_mtu").named(kMtu), u8("active_mtu").named(kMtu), u8("lmc"), u8("max_vl_num"),
    u8("sm_sl"), u8("subnet_timeout"), u8("init_type_reply"), u8("active_width"),
    u8("active_speed"), u8("phys_state"), u8("link_layer"), u8("flags").hex(), u8("reserved")}};
constexpr Layout kPortAttrEx{"ib_uverbs_query_port_resp_ex", {
    nested("legacy_resp", kPortAttr), u16("port_cap_flags2").hex(), bytes("reserved", 2),
    u32("active_speed_ex")}};

constexpr Layout kGidEntry{"ib_uverbs_gid_entry", {
    bytes("gid", 16), u32("gid_index"), u32("port_num"), u32("gid_type"), u32("netdev_ifindex")}};
constexpr Layout kHandle{nullptr, {u32("")}};
constexpr Layout kCapabilityFile{nullptr, {s32("")}};
constexpr Layout kCounter{nullptr, {u64("")}};

constexpr Member kSupport = u64("core_support").named(kCoreSupport).as(Var::CoreSupport);

constexpr uint16_t kDevice = kObject.value("DEVICE");
constexpr uint16_t kCounters = kObject.value("COUNTERS");

constexpr Command kCommands[] = {
    // The walker knows this method's attributes by their ids, and decodes the command in them.
    {.form = Form::Method, .opcode = 0, .name = "INVOKE_WRITE",
     .handler = "UVERBS_METHOD_INVOKE_WRITE", .driver_call = DriverCall::Wrapped,
     .object = kDevice, .prefix = "UVERBS_ATTR_",
     .attributes = {input(0, opaque("core_in")), output(1, opaque("core_out"), Extent::Filled),
                    input(2, u64("write_cmd").hex())}},

    {.form = Form::Legacy, .opcode = 0, .name = "GET_CONTEXT", .handler = "ib_uverbs_get_context",
     .request = {"ib_uverbs_get_context", {response_address()}},
     .response = {"ib_uverbs_get_context_resp", {
         u32("async_fd").creates(Kind::AsyncEventFile), u32("num_comp_vectors")}},
     .driver_call = DriverCall::AllocContext, .inline_driver_data = true,
     .effect = Effect::StartsContext},

    {.form = Form::Legacy, .opcode = 1, .name = "QUERY_DEVICE", .handler = "ib_uverbs_query_device",
     .request = {"ib_uverbs_query_device", {response_address()}},
     .response = kDeviceAttr},

    {.form = Form::Extended, .opcode = 1, .name = "QUERY_DEVICE",
     .handler = "ib_uverbs_ex_query_device",
     .request = {"ib_uverbs_ex_query_device", {u32("comp_mask").zero(), u32("reserved").zero()}},
     .response = {"ib_uverbs_ex_query_device_resp", {
         base(kDeviceAttr), nested("", kResponseHead), nested("odp_caps", kOdpCaps),
         u64("timestamp_mask").hex(), u64("hca_core_clock"), u64("device_cap_flags_ex").hex(),
         nested("rss_caps", kRssCaps), u32("max_wq_type_rq"), u32("raw_packet_caps").hex(),
         nested("tm_caps", kTmCaps), nested("cq_moderation_caps", kModerationCaps),
         u64("max_dm_size"), u32("xrc_odp_caps").hex(), u32("reserved")}},
     .driver_call = DriverCall::QueryDevice},

    {.form = Form::Legacy, .opcode = 2, .name = "QUERY_PORT", .handler = "ib_uverbs_query_port",
     .request = {"ib_uverbs_query_port", {
         response_address(), u8("port_num"), bytes("reserved", 7).unread()}},
     .response = kPortAttr},

    {.form = Form::Method, .opcode = 1, .name = "INFO_HANDLES",
     .handler = "UVERBS_METHOD_INFO_HANDLES", .object = kDevice, .prefix = "UVERBS_ATTR_INFO_",
     .attributes = {
         input(0, u64("object_id").named(kObject)),
         output(1, u32("total_handles").as(Var::Count)),
         output(2, array("handles_list", kHandle, times(Var::Count, 4)), Extent::Entries)}},

    {.form = Form::Method, .opcode = 2, .name = "QUERY_PORT", .handler = "UVERBS_METHOD_QUERY_PORT",
     .object = kDevice, .prefix = "UVERBS_ATTR_QUERY_PORT_",
     .attributes = {input(0, u64("port_num")),
                    output(1, nested("resp", kPortAttrEx), Extent::Filled)}},

    {.form = Form::Method, .opcode = 3, .name = "GET_CONTEXT",
     .handler = "UVERBS_METHOD_GET_CONTEXT", .driver_call = DriverCall::AllocContext,
     .effect = Effect::StartsContext, .object = kDevice, .prefix = "UVERBS_ATTR_GET_CONTEXT_",
     .attributes = {output(0, u32("num_comp_vectors")), output(1, kSupport),
                    input(2, array("fd_arr", kCapabilityFile, kRest).since("6.15")
                                 .in("ib_get_ucaps"))}},

    {.form = Form::Method, .opcode = 4, .name = "QUERY_CONTEXT",
     .handler = "UVERBS_METHOD_QUERY_CONTEXT",
     .object = kDevice, .prefix = "UVERBS_ATTR_QUERY_CONTEXT_",
     .attributes = {output(0, u32("num_comp_vectors")), output(1, kSupport)}},

    {.form = Form::Method, .opcode = 5, .name = "QUERY_GID_TABLE",
     .handler = "UVERBS_METHOD_QUERY_GID_TABLE",
     .object = kDevice, .prefix = "UVERBS_ATTR_QUERY_GID_TABLE_",
     .attributes = {
         input(0, u64("entry_size").as(Var::EntrySize)),
         input(1, u32("flags").zero()),
         output(2, array("resp_entries", kGidEntry, times(Var::Count, Var::EntrySize))
                       .every(Var::EntrySize).in("copy_gid_entries_to_user"), Extent::Entries),
         output(3, u64("resp_num_entries").as(Var::Count))}},

    {.form = Form::Method, .opcode = 6, .name = "QUERY_GID_ENTRY",
     .handler = "UVERBS_METHOD_QUERY_GID_ENTRY",
     .object = kDevice, .prefix = "UVERBS_ATTR_QUERY_GID_ENTRY_",
     .attributes = {input(0, u64("port")), input(1, u64("gid_index")), input(2,
                    u32("flags").zero()),
                    output(3, nested("resp_entry", kGidEntry), Extent::Filled)}},

    {.form = Form::Method, .opcode = 7, .name = "QUERY_PORT_SPEED",
     .handler = "UVERBS_METHOD_QUERY_PORT_SPEED", .since = "7.0",
     .object = kDevice, .prefix = "UVERBS_ATTR_QUERY_PORT_SPEED_",
     .attributes = {input(0, u64("port_num")), output(1, u64("resp"))}},

    {.form = Form::Method, .opcode = 0, .name = "ASYNC_EVENT_ALLOC",
     .handler = "UVERBS_METHOD_ASYNC_EVENT_ALLOC",
     .object = kObject.value("ASYNC_EVENT"), .prefix = "UVERBS_ATTR_ASYNC_EVENT_ALLOC_",
     .attributes = {new_object(0, u64("fd_handle").creates(Kind::AsyncEventFile))}},

    {.form = Form::Method, .opcode = 0, .name = "COUNTERS_CREATE",
     .handler = "UVERBS_METHOD_COUNTERS_CREATE",
     .object = kCounters, .prefix = "UVERBS_ATTR_CREATE_COUNTERS_",
     .attributes = {new_object(0, u64("handle").creates(Kind::Counters))}},

    {.form = Form::Method, .opcode = 1, .name = "COUNTERS_DESTROY",
     .handler = "uverbs_free_counters",
     .object = kCounters, .prefix = "UVERBS_ATTR_DESTROY_COUNTERS_",
     .attributes = {object(0, u64("handle").destroys(Kind::Counters))}},

    {.form = Form::Method, .opcode = 2, .name = "COUNTERS_READ",
     .handler = "UVERBS_METHOD_COUNTERS_READ",
     .object = kCounters, .prefix = "UVERBS_ATTR_READ_COUNTERS_",
     .attributes = {object(0, u64("handle").handle(Kind::Counters)),
                    output(1, array("buff", kCounter, kRest), Extent::Entries),
                    input(2, u32("flags").hex())}},
};
// clang-format on

}  // namespace

constinit const List<Command> kDeviceCommands = kCommands;

}  // namespace abi_model
