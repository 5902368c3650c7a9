// A flow's attributes, and the specifications that follow them in memory.
#pragma once

#include "abi-model/library/function.h"

namespace abi_model::library {

// clang-format off
inline constexpr Symbols kSpecType{"IBV_FLOW_SPEC_", Symbols::Values, {
    {"ETH", 0x20}, {"IPV4", 0x30}, {"IPV6", 0x31}, {"IPV4_EXT", 0x32}, {"ESP", 0x34}, {"TCP", 0x40},
    {"UDP", 0x41}, {"VXLAN_TUNNEL", 0x50}, {"GRE", 0x51}, {"MPLS", 0x60}, {"ACTION_TAG", 0x1000},
    {"ACTION_DROP", 0x1001}, {"ACTION_HANDLE", 0x1002}, {"ACTION_COUNT", 0x1003}}, 0x100};

inline constexpr Member kSpecKind = u32("type");
// Most sizes only lead to the next entry.
inline constexpr Member kSpecStep = u16("size").when(given(Var::LaterEntry));
inline constexpr Member kSpecSize = u16("size");

inline constexpr Layout kEthFilter{"ibv_flow_eth_filter", {
    bytes("dst_mac", 6), bytes("src_mac", 6), be16("ether_type"), be16("vlan_tag")}};
inline constexpr Layout kIpv4Filter{"ibv_flow_ipv4_filter", {u32("src_ip"), u32("dst_ip")}};
inline constexpr Layout kIpv4ExtFilter{"ibv_flow_ipv4_ext_filter", {
    u32("src_ip"), u32("dst_ip"), u8("proto"), u8("tos"), u8("ttl"), u8("flags")}};
inline constexpr Layout kIpv6Fields{nullptr, {
    bytes("src_ip", 16), bytes("dst_ip", 16), be32("flow_label"), u8("next_hdr"),
    u8("traffic_class"), u8("hop_limit")}};
inline constexpr Layout kIpv6Value{"ibv_flow_ipv6_filter", {nested("", kIpv6Fields), padding(1)}};
// libibverbs takes the mask's padding for a member that it does not know.
inline constexpr Layout kIpv6Mask{"ibv_flow_ipv6_filter", {
    nested("", kIpv6Fields).copied(), u8("").zero()}};
inline constexpr Layout kEspFilter{"ibv_flow_esp_filter", {u32("spi"), u32("seq")}};
inline constexpr Layout kPortFilter{"ibv_flow_tcp_udp_filter", {
    be16("dst_port"), be16("src_port")}};
inline constexpr Layout kGreFilter{"ibv_flow_gre_filter", {
    be16("c_ks_res0_ver"), be16("protocol"), be32("key")}};
inline constexpr Layout kMplsFilter{"ibv_flow_mpls_filter", {be32("label")}};
inline constexpr Layout kTunnelFilter{"ibv_flow_tunnel_filter", {be32("tunnel_id")}};

constexpr Member val(const Layout& filter) {
  return nested("val", filter).sent_as("val").copied();
}
constexpr Member mask(const Layout& filter) {
  return nested("mask", filter).sent_as("mask").copied();
}

inline constexpr Layout kEthSpec{"ibv_flow_spec_eth", {
    kSpecKind, kSpecStep, val(kEthFilter), mask(kEthFilter), padding(2)}};
inline constexpr Layout kIpv4Spec{"ibv_flow_spec_ipv4", {
    kSpecKind, kSpecStep, padding(2), val(kIpv4Filter), mask(kIpv4Filter)}};
inline constexpr Layout kIpv4ExtSpec{"ibv_flow_spec_ipv4_ext", {
    kSpecKind, kSpecSize, padding(2), val(kIpv4ExtFilter), mask(kIpv4ExtFilter)}};
inline constexpr Layout kIpv6Spec{"ibv_flow_spec_ipv6", {
    kSpecKind, kSpecSize, padding(2), val(kIpv6Value),
    mask(kIpv6Mask).tested(Branching::Possible)}};
inline constexpr Layout kEspSpec{"ibv_flow_spec_esp", {
    kSpecKind, kSpecStep, padding(2), val(kEspFilter), mask(kEspFilter)}};
inline constexpr Layout kPortSpec{"ibv_flow_spec_tcp_udp", {
    kSpecKind, kSpecStep, val(kPortFilter), mask(kPortFilter), padding(2)}};
inline constexpr Layout kGreSpec{"ibv_flow_spec_gre", {
    kSpecKind, kSpecStep, padding(2), val(kGreFilter), mask(kGreFilter)}};
inline constexpr Layout kMplsSpec{"ibv_flow_spec_mpls", {
    kSpecKind, kSpecStep, padding(2), val(kMplsFilter), mask(kMplsFilter)}};
inline constexpr Layout kTunnelSpec{"ibv_flow_spec_tunnel", {
    kSpecKind, kSpecSize, padding(2), val(kTunnelFilter), mask(kTunnelFilter)}};
inline constexpr Layout kTagSpec{"ibv_flow_spec_action_tag", {
    kSpecKind, kSpecStep, padding(2), u32("tag_id").copied()}};
inline constexpr Layout kDropSpec{"ibv_flow_spec_action_drop", {kSpecKind, kSpecStep, padding(2)}};
inline constexpr Layout kHandleSpec{"ibv_flow_spec_action_handle", {
    kSpecKind, kSpecStep, padding(2), pointer("action")}};
inline constexpr Layout kCountSpec{"ibv_flow_spec_counter_action", {
    kSpecKind, kSpecStep, padding(2), pointer("counters")}};
inline constexpr Layout kSpecHeader{nullptr, {kSpecKind, u16("size").unread()}};

template <typename... Types>
constexpr Member spec(const char* name, const Layout& layout, Types... types) {
  return nested(name, layout).when(is("type", kSpecType(types...)));
}

// Named as in struct ibv_flow_spec.
inline constexpr Layout kSpecs{nullptr, {
    spec("eth", kEthSpec, "ETH"), spec("ipv4", kIpv4Spec, "IPV4"),
    spec("ipv4_ext", kIpv4ExtSpec, "IPV4_EXT"), spec("ipv6", kIpv6Spec, "IPV6"),
    spec("esp", kEspSpec, "ESP"), spec("tcp_udp", kPortSpec, "TCP", "UDP"),
    spec("gre", kGreSpec, "GRE"), spec("mpls", kMplsSpec, "MPLS"),
    spec("tunnel", kTunnelSpec, "VXLAN_TUNNEL"), spec("flow_tag", kTagSpec, "ACTION_TAG"),
    spec("drop", kDropSpec, "ACTION_DROP"), spec("handle", kHandleSpec, "ACTION_HANDLE"),
    spec("flow_count", kCountSpec, "ACTION_COUNT"), nested("hdr", kSpecHeader)}};
inline constexpr Layout kSpec{nullptr, {one_of("", kIpv6Spec.size(), kSpecs)}};

// libibverbs works the size out for itself.
inline constexpr Layout kFlowAttr{"ibv_flow_attr", {
    u32("comp_mask").unread(), u32("type").copied(), u16("size").unread(), u16("priority").copied(),
    u8("num_of_specs"), u8("port").copied(), padding(2), u32("flags").copied(),
    array("specs", kSpec, kRest).every("hdr.size").up_to("num_of_specs")
        .with(&Member::tracked, true)}};
// clang-format on

}  // namespace abi_model::library
