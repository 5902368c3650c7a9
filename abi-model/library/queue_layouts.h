// What QPs and SRQs are made from and changed by, in both libraries.
#pragma once

#include "abi-model/library/address_layouts.h"

namespace abi_model::library {

// librdmacm fills in what its caller has left null, and so looks at more than libibverbs does.
enum class Maker : uint8_t { Verbs, Cm, Endpoint };

constexpr Condition for_verbs(Maker maker, const Condition& condition) {
  return maker == Maker::Verbs ? condition : Condition{};
}
constexpr Member extension_mask(Maker maker) {
  return u32("comp_mask").tested(maker == Maker::Verbs ? Branching::InHeader : Branching::Possible);
}

// clang-format off
inline constexpr Symbols kQpInitMask{"IBV_QP_INIT_ATTR_", Symbols::Flags, {
    {"PD", 1}, {"XRCD", 2}, {"CREATE_FLAGS", 4}, {"MAX_TSO_HEADER", 8}, {"IND_TABLE", 16},
    {"RX_HASH", 32}, {"SEND_OPS_FLAGS", 64}}};

constexpr Condition qp_extension(const char* name) {
  return has("comp_mask", kQpInitMask(name));
}

// Providers hold every one against their limits, whatever the QP's type. librdmacm sizes the CQs
// that it makes by two of them.
inline constexpr Layout kCapacities{"ibv_qp_cap", {
    u32("max_send_wr").sent_as("max_send_wr cqe"), u32("max_recv_wr").sent_as("max_recv_wr cqe"),
    u32("max_send_sge"), u32("max_recv_sge"), u32("max_inline_data")}};

inline constexpr Condition kSends = !is("qp_type", kQpType("XRC_RECV"));
inline constexpr Condition kReceives = !is("qp_type", kQpType("XRC_SEND", "XRC_RECV"));
inline constexpr Member kQpTypeMember = u32("qp_type").sent_as("qp_type type");
inline constexpr Member kSignalAll = u32("sq_sig_all").sent_as("sq_sig_all flags");

// An endpoint's type comes from its address.
template <Maker kMaker>
constexpr Layout kQpInitAttr{"ibv_qp_init_attr", {
    cookie("qp_context"), pointer("send_cq").when(for_verbs(kMaker, kSends)),
    pointer("recv_cq").when(for_verbs(kMaker, kReceives)), pointer("srq").sent_as("is_srq"),
    nested("cap", kCapacities), kMaker == Maker::Endpoint ? kQpTypeMember.unread() : kQpTypeMember,
    kSignalAll, padding(4)}};

inline constexpr Layout kRxHash{"ibv_rx_hash_conf", {
    u8("rx_hash_function"), u8("rx_hash_key_len").sent_as("rx_key_len"), padding(6),
    pointer_to_bytes("rx_hash_key", "rx_hash_key_len"), u64("rx_hash_fields_mask")}};

template <Maker kMaker>
constexpr Layout kQpInitAttrEx{"ibv_qp_init_attr_ex", {
    cookie("qp_context"),
    pointer("send_cq").when(
        for_verbs(kMaker, kSends && (!qp_extension("IND_TABLE") || nonzero("cap.max_send_wr")))),
    pointer("recv_cq").when(for_verbs(kMaker, kReceives)), pointer("srq").sent_as("is_srq"),
    nested("cap", kCapacities), kQpTypeMember, kSignalAll, extension_mask(kMaker),
    pointer("pd").when(qp_extension("PD") && for_verbs(kMaker, kSends)),
    pointer("xrcd").when(qp_extension("XRCD") && !kSends),
    u32("create_flags").sent_as("create_flags flags").when(qp_extension("CREATE_FLAGS")),
    u16("max_tso_header").when(qp_extension("MAX_TSO_HEADER")), padding(2),
    pointer("rwq_ind_tbl").when(qp_extension("IND_TABLE")),
    nested("rx_hash_conf", kRxHash).when(qp_extension("RX_HASH")),
    u32("source_qpn")
        .when(qp_extension("CREATE_FLAGS") && has("create_flags", kQpCreateFlags("SOURCE_QPN"))),
    padding(4), u64("send_ops_flags").when(qp_extension("SEND_OPS_FLAGS"))}};

inline constexpr Symbols kSrqInitMask{"IBV_SRQ_INIT_ATTR_", Symbols::Flags, {
    {"TYPE", 1}, {"PD", 2}, {"XRCD", 4}, {"CQ", 8}, {"TM", 16}}};

constexpr Condition srq_extension(const char* name) {
  return has("comp_mask", kSrqInitMask(name));
}
template <typename... Types>
constexpr Condition srq_is(Types... types) {
  return srq_extension("TYPE") && is("srq_type", kSrqType(types...));
}

inline constexpr Layout kSrqSizes{"ibv_srq_attr", {
    u32("max_wr").sent_as("max_wr cqe"), u32("max_sge"),
    u32("srq_limit").sent_as("srq_limit limit").copied()}};
inline constexpr Layout kSrqInitAttr{"ibv_srq_init_attr", {
    cookie("srq_context"), nested("attr", kSrqSizes), padding(4)}};
inline constexpr Layout kTagMatching{"ibv_tm_cap", {u32("max_num_tags"), u32("max_ops")}};

template <Maker kMaker>
constexpr Layout kSrqInitAttrEx{"ibv_srq_init_attr_ex", {
    cookie("srq_context"), nested("attr", kSrqSizes), extension_mask(kMaker),
    u32("srq_type").sent_as("srq_type type").when(srq_extension("TYPE")), padding(4),
    pointer("pd").when(srq_extension("PD")),
    pointer("xrcd").when(srq_extension("XRCD") && srq_is("XRC")),
    pointer("cq").when(srq_extension("CQ") && srq_is("XRC", "TM")),
    nested("tm_cap", kTagMatching).when(srq_extension("TM") && srq_is("TM"))}};

// The options are only stored, and count in the command that later sends them.
inline constexpr Layout kEce{"ibv_ece", {
    u32("vendor_id"), u32("options").unread(), u32("comp_mask")}};
// clang-format on

}  // namespace abi_model::library
