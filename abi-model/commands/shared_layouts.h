// Structs that commands of several kinds contain.
#pragma once

#include "abi-model/commands/catalog.h"
#include "abi-model/commands/symbols.h"

namespace abi_model {

using Kind = ObjectKind;

// clang-format off
inline constexpr Layout kGlobalRoute{"ib_uverbs_global_route", {
    bytes("dgid", 16), u32("flow_label"), u8("sgid_index"), u8("hop_limit"), u8("traffic_class"),
    u8("reserved").unread()}};

inline constexpr Layout kAhAttr{"ib_uverbs_ah_attr", {
    nested("grh", kGlobalRoute).when(nonzero("is_global")),
    u16("dlid"), u8("sl"), u8("src_path_bits"), u8("static_rate"), u8("is_global"), u8("port_num"),
    u8("reserved").unread()}};

inline constexpr Layout kSge{"ib_uverbs_sge", {
    u64("addr").hex(), u32("length"), u32("lkey").hex()}};

inline constexpr Symbols kBufferType{"IB_UVERBS_BUFFER_TYPE_", Symbols::Values, {
    {"DMABUF", 0, "7.2"}, {"VA", 1, "7.2"}}};

// The payload of a UMEM attribute. Every optional flag is masked off.
inline constexpr Layout kBufferDescriptor{"ib_uverbs_buffer_desc", {
    u32("type").named(kBufferType), s32("fd").when(is("type", kBufferType("DMABUF"))),
    u32("flags").zero(), u32("optional_flags").unread(), u64("addr").hex(), u64("length")}, "7.2"};

constexpr Member umem(const char* name) {
  return nested(name, kBufferDescriptor).in("ib_umem_get_desc");
}

// Members that several structs have in a row.
inline constexpr Layout kQpLimits{nullptr, {
    u32("max_send_wr").as(Var::SendDepth), u32("max_recv_wr"), u32("max_send_sge"),
    u32("max_recv_sge"), u32("max_inline_data")}};

inline constexpr Layout kResponseHead{nullptr, {u32("comp_mask").hex(), u32("response_length")}};

// The core keeps an XRC target's driver data from the driver. It goes first among CreateQp's.
inline constexpr DriverData kXrcTarget{.call = DriverCall::CreateQp, .handler = "ib_create_qp_user",
                                       .condition = is(Var::QpType, kQpType("XRC_RECV"))};

// A driver's answer that only says how long it is.
inline constexpr Layout kBareResponse{nullptr, {u32("response_length"), u32("reserved")}};
// clang-format on

}  // namespace abi_model
