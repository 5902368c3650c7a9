// Flow steering.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {
namespace {

// clang-format off
constexpr uint32_t kInner = 0x100;
constexpr Symbols kSpecType{"IBV_FLOW_SPEC_", Symbols::Values, {
    {"ETH", 0x20}, {"IPV4", 0x30}, {"IPV6", 0x31}, {"ESP", 0x34}, {"TCP", 0x40}, {"UDP", 0x41},
    {"VXLAN_TUNNEL", 0x50}, {"GRE", 0x51}, {"MPLS", 0x60}, {"ACTION_TAG", 0x1000},
    {"ACTION_DROP", 0x1001}, {"ACTION_HANDLE", 0x1002}, {"ACTION_COUNT", 0x1003}}, kInner};

constexpr Layout kHead{nullptr, {
    u32("type").named(kSpecType), u16("size"), u16("reserved").zero().in("kern_spec_to_ib_spec")}};

constexpr Layout kEthFilter{"ib_uverbs_flow_eth_filter", {
    bytes("dst_mac", 6), bytes("src_mac", 6), be16("ether_type"), be16("vlan_tag")}};
constexpr Layout kIpv4Filter{"ib_uverbs_flow_ipv4_filter", {
    u32("src_ip").shown(Format::Ipv4), u32("dst_ip").shown(Format::Ipv4), u8("proto"), u8("tos"),
    u8("ttl"), u8("flags")}};
// The kernel's own filter ends before `reserved`, which therefore counts as surplus.
template <Use kSurplus>
constexpr Layout kIpv6Filter{"ib_uverbs_flow_ipv6_filter", {
    bytes("src_ip", 16), bytes("dst_ip", 16), be32("flow_label"), u8("next_hdr"),
    u8("traffic_class"), u8("hop_limit"), u8("reserved").with(&Member::use, kSurplus)}};
constexpr Layout kPortFilter{"ib_uverbs_flow_tcp_udp_filter", {be16("dst_port"), be16("src_port")}};
constexpr Layout kTunnelFilter{"ib_uverbs_flow_tunnel_filter", {be32("tunnel_id")}};
constexpr Layout kEspFilter{"ib_uverbs_flow_spec_esp_filter", {u32("spi"), u32("seq")}};
constexpr Layout kGreFilter{"ib_uverbs_flow_gre_filter", {
    be16("c_ks_res0_ver"), be16("protocol"), be32("key")}};
constexpr Layout kMplsFilter{"ib_uverbs_flow_mpls_filter", {be32("label")}};

// Value and mask are the two halves of what follows the header. Only the mask's surplus is checked.
constexpr Member val(const Layout& filter) {
  return nested("val", filter).sized(half_beyond("size", kHead.size()));
}
constexpr Member mask(const Layout& filter) {
  return nested("mask", filter).sized(half_beyond("size", kHead.size())).then_zeros();
}
constexpr Member kHeader = nested("", kHead);

constexpr Layout kEth{"ib_uverbs_flow_spec_eth", {kHeader, val(kEthFilter), mask(kEthFilter)}};
constexpr Layout kIpv4{"ib_uverbs_flow_spec_ipv4", {kHeader, val(kIpv4Filter), mask(kIpv4Filter)}};
constexpr Layout kIpv6{"ib_uverbs_flow_spec_ipv6", {
    kHeader, val(kIpv6Filter<Use::Unread>), mask(kIpv6Filter<Use::Zero>)}};
constexpr Layout kPorts{"ib_uverbs_flow_spec_tcp_udp", {
    kHeader, val(kPortFilter), mask(kPortFilter)}};
constexpr Layout kTunnel{"ib_uverbs_flow_spec_tunnel", {
    kHeader, val(kTunnelFilter), mask(kTunnelFilter)}};
constexpr Layout kEsp{"ib_uverbs_flow_spec_esp", {kHeader, val(kEspFilter), mask(kEspFilter)}};
constexpr Layout kGre{"ib_uverbs_flow_spec_gre", {kHeader, val(kGreFilter), mask(kGreFilter)}};
constexpr Layout kMpls{"ib_uverbs_flow_spec_mpls", {kHeader, val(kMplsFilter), mask(kMplsFilter)}};

constexpr Layout kTag{"ib_uverbs_flow_spec_action_tag", {
    kHeader, u32("tag_id"), u32("reserved1").unread()}};
constexpr Layout kDrop{"ib_uverbs_flow_spec_action_drop", {kHeader}};
constexpr Layout kHandle{"ib_uverbs_flow_spec_action_handle", {
    kHeader, u32("handle").handle(Kind::FlowAction), u32("reserved1").unread()}};
constexpr Layout kCount{"ib_uverbs_flow_spec_action_count", {
    kHeader, u32("handle").handle(Kind::Counters).as(Var::Counters), u32("reserved1").unread()}};
constexpr Layout kUnknown{"ib_uverbs_flow_spec_hdr", {
    kHeader, opaque("flow_spec_data").undecoded()}};

template <typename... Types>
constexpr Member filter(const Layout& spec, Types... types) {
  return nested("", spec).sized(kRest).when(is("type", kSpecType(types...)))
      .in("ib_uverbs_kern_spec_to_ib_spec_filter");
}
constexpr Member action(const Layout& spec, const char* type) {
  return filter(spec, type).in("kern_spec_to_ib_spec_action");
}

constexpr Layout kSpecs{nullptr, {
    filter(kEth, "ETH"), filter(kIpv4, "IPV4"), filter(kIpv6, "IPV6"),
    filter(kPorts, "TCP", "UDP"), filter(kTunnel, "VXLAN_TUNNEL"), filter(kEsp, "ESP"),
    filter(kGre, "GRE"), filter(kMpls, "MPLS"), action(kTag, "ACTION_TAG"),
    action(kDrop, "ACTION_DROP"), action(kHandle, "ACTION_HANDLE"), action(kCount, "ACTION_COUNT"),
    nested("", kUnknown).sized(kRest)}};
constexpr Layout kSpec{nullptr, {one_of("", 0, kSpecs).sized(kRest)}};

constexpr Layout kFlowAttr{"ib_uverbs_flow_attr", {
    u32("type"), u16("size"), u16("priority"), u8("num_of_specs"), bytes("reserved", 2).zero(),
    u8("port"), u32("flags").hex(),
    array("flow_specs", kSpec, kRest).every("size").up_to("num_of_specs")}};

constexpr Command kCommands[] = {
    {.form = Form::Extended, .opcode = 50, .name = "CREATE_FLOW",
     .handler = "ib_uverbs_ex_create_flow",
     .request = {"ib_uverbs_create_flow", {
         u32("comp_mask").zero(), u32("qp_handle").handle(Kind::Qp),
         nested("flow_attr", kFlowAttr).sized(plus("flow_attr.size", kFlowAttr.size()))}},
     .response = {"ib_uverbs_create_flow_resp", {
         u32("comp_mask").hex(), u32("flow_handle").creates(Kind::Flow)}},
     .driver_call = DriverCall::CreateFlow},

    {.form = Form::Extended, .opcode = 51, .name = "DESTROY_FLOW",
     .handler = "ib_uverbs_ex_destroy_flow",
     .request = {"ib_uverbs_destroy_flow", {
         u32("comp_mask").zero(), u32("flow_handle").destroys(Kind::Flow)}}},

    {.form = Form::Method, .opcode = 0, .name = "FLOW_DESTROY", .handler = "uverbs_free_flow",
     .object = kObject.value("FLOW"), .prefix = "UVERBS_ATTR_DESTROY_FLOW_",
     .attributes = {object(0, u64("handle").destroys(Kind::Flow))}},

    {.form = Form::Method, .opcode = 1, .name = "FLOW_ACTION_DESTROY",
     .handler = "uverbs_free_flow_action",
     .object = kObject.value("FLOW_ACTION"), .prefix = "UVERBS_ATTR_DESTROY_FLOW_ACTION_",
     .attributes = {object(0, u64("handle").destroys(Kind::FlowAction))}},
};
// clang-format on

}  // namespace

constinit const List<Command> kFlowCommands = kCommands;

}  // namespace abi_model
