// Addresses, and the completions from which one can be made.
#pragma once

#include "abi-model/commands/symbols.h"
#include "abi-model/library/function.h"

namespace abi_model::library {

// clang-format off
inline constexpr Condition kRoutesByLid = !is(Var::LinkLayer, kLinkLayer("Ethernet"));

inline constexpr Layout kGid{"ibv_gid", {bytes("raw", 16).sent_as("gid").copied()}};

// mlx5 makes a UDP port of the flow label.
inline constexpr Layout kRoute{"ibv_global_route", {
    bytes("dgid", 16), u32("flow_label").tested(Branching::NotOnMlx4),
    u8("sgid_index").sent_as("sgid_index gid_index"), u8("hop_limit").copied(),
    u8("traffic_class").copied(), padding(1)}};

inline constexpr Layout kAddress{"ibv_ah_attr", {
    nested("grh", kRoute).when(nonzero("is_global")), u16("dlid").when(kRoutesByLid).copied(),
    u8("sl").copied(), u8("src_path_bits").when(kRoutesByLid).copied(), u8("static_rate"),
    u8("is_global"), u8("port_num").sent_as("port_num port"), padding(1)}};

inline constexpr Symbols kWcFlags{"IBV_WC_", Symbols::Flags, {{"GRH", 1}}};
inline constexpr Condition kHasGrh = has(Var::WcFlags, kWcFlags("GRH"));

// ibv_init_ah_from_wc only passes some members on, and they count where its result is used.
constexpr Member passed_on(bool makes_ah, const Member& member) {
  return makes_ah ? member.copied() : member.unread();
}

template <bool kMakesAh>
constexpr Layout kCompletion{"ibv_wc", {
    u64("wr_id").unread(), u32("status").unread(), u32("opcode").unread(),
    u32("vendor_err").unread(), u32("byte_len").unread(), u32("imm_data").unread(),
    u32("qp_num").unread(), u32("src_qp").unread(), u32("wc_flags").as(Var::WcFlags),
    u16("pkey_index").unread(),
    passed_on(kMakesAh, u16("slid").sent_as("dlid").when(kRoutesByLid)),
    passed_on(kMakesAh, u8("sl")),
    passed_on(kMakesAh, u8("dlid_path_bits").sent_as("src_path_bits").when(kRoutesByLid)),
    padding(2)}};

// The version is in the upper half of the first byte.
inline constexpr Symbols kIpVersion{"", Symbols::Values, {{"IPv6", 0x60}}, ~0xf0U};
inline constexpr Member kVersion = be32("version_tclass_flow").sent_as("flow_label traffic_class");

template <bool kMakesAh>
constexpr Layout kIpv6Header{"ibv_grh", {
    kVersion, be16("paylen").unread(), u8("next_hdr"), passed_on(kMakesAh, u8("hop_limit")),
    (kMakesAh ? bytes("sgid", 16) : bytes("sgid", 16).unread()).sent_as("dgid"),
    bytes("dgid", 16).sent_as("sgid_index")}};

// RoCE v2 puts an IPv4 header into the last 20 bytes, where the struct has its GIDs.
template <bool kMakesAh>
constexpr Layout kIpv4Header{nullptr, {
    kVersion, padding(16), u8("sgid"), passed_on(kMakesAh, u8("sgid").sent_as("traffic_class")),
    padding(6), passed_on(kMakesAh, u8("dgid").sent_as("hop_limit")), padding(3),
    kMakesAh ? u32("dgid") : u32("dgid").unread(), u32("dgid").sent_as("sgid_index")}};

template <bool kMakesAh>
constexpr Layout kHeaders{nullptr, {
    nested("", kIpv6Header<kMakesAh>).when(is("version_tclass_flow", kIpVersion("IPv6"))),
    nested("", kIpv4Header<kMakesAh>)}};
template <bool kMakesAh>
constexpr Layout kGrh{nullptr, {one_of("", 40, kHeaders<kMakesAh>).when(kHasGrh)}};
// clang-format on

}  // namespace abi_model::library
