// Socket addresses in rdma_cm commands. What counts in one depends on its family and its purpose.
#pragma once

#include "abi-model/commands/shared_layouts.h"

namespace abi_model {

enum class Purpose : uint8_t { Bind, Source, Destination, Group };

constexpr bool is_local(Purpose purpose) {
  return purpose == Purpose::Bind || purpose == Purpose::Source;
}

constexpr Member family(Purpose purpose, const char* name) {
  const Member member = u16(name).named(kFamily);
  if (purpose == Purpose::Group) return member;
  return member.as(purpose == Purpose::Source ? Var::SourceFamily : Var::AddressFamily);
}

// The source is dropped if the id has one already.
constexpr Member address_part(Purpose purpose, const Member& member, bool used = true) {
  if (!used) return member.unread();
  if (purpose != Purpose::Source) return member;
  return member.when(!given(Var::BoundFamily)).in("resolve_prepare_src");
}

// A destination's scope only stands in for a source that is missing.
constexpr Member scope_id(Purpose purpose) {
  const Member member = u32("sin6_scope_id");
  if (purpose == Purpose::Group) return member.unread();
  const Member scoped = member.when(link_local("sin6_addr"));
  if (is_local(purpose)) return address_part(purpose, scoped).in("cma_check_linklocal");
  return scoped.when(!nonzero(Var::SourceFamily) && !given(Var::BoundFamily)).in("cma_bind_addr");
}

// cma_connect_iw and cma_accept_iw take only the QP, the depths and the private data.
inline constexpr Exceptions kNotOnIwarp{.only_if = !given(Var::OverIwarp)};

// clang-format off
template <Purpose kFor>
constexpr Layout kSockaddrIn{nullptr, {
    family(kFor, "sin_family"),
    address_part(kFor, be16("sin_port"), kFor != Purpose::Group),
    address_part(kFor, u32("sin_addr").shown(Format::Ipv4)),
    bytes("sin_zero", 8).unread()}};

template <Purpose kFor>
constexpr Layout kSockaddrIn6{nullptr, {
    family(kFor, "sin6_family"),
    address_part(kFor, be16("sin6_port"), kFor != Purpose::Group),
    address_part(kFor, be32("sin6_flowinfo").in("cma_query_ib_route"), is_local(kFor)),
    address_part(kFor, bytes("sin6_addr", 16)),
    scope_id(kFor)}};

template <Purpose kFor>
constexpr Layout kSockaddrIb{nullptr, {
    family(kFor, "sib_family"),
    address_part(kFor, be16("sib_pkey"), kFor != Purpose::Group),
    address_part(kFor, be32("sib_flowinfo").in("cma_query_ib_route"), is_local(kFor)),
    address_part(kFor, bytes("sib_addr", 16)),
    address_part(kFor, bytes("sib_sid", 8), kFor != Purpose::Group),
    address_part(kFor, bytes("sib_sid_mask", 8), kFor != Purpose::Group),
    u64("sib_scope_id").unread()}};

template <Purpose kFor>
constexpr Member kAsIpv4 = nested("", kSockaddrIn<kFor>).when(is("sin_family", kFamily("INET")));
template <Purpose kFor>
constexpr Member kAsIpv6 = nested("", kSockaddrIn6<kFor>).when(is("sin6_family", kFamily("INET6")));

// With any other family, nothing beyond it is read.
template <Purpose kFor>
constexpr Layout kIpFamilies{nullptr, {kAsIpv4<kFor>, kAsIpv6<kFor>, family(kFor, "sin6_family")}};
template <Purpose kFor>
constexpr Layout kAllFamilies{nullptr, {
    kAsIpv4<kFor>, kAsIpv6<kFor>,
    nested("", kSockaddrIb<kFor>).when(is("sib_family", kFamily("IB"))),
    family(kFor, "ss_family")}};
// clang-format on

// A struct sockaddr_in6, which may hold an IPv4 address.
template <Purpose kFor>
constexpr Member ip_address(const char* name) {
  return one_of(name, 28, kIpFamilies<kFor>);
}

// A struct sockaddr_storage.
template <Purpose kFor>
constexpr Member any_address(const char* name) {
  return one_of(name, 128, kAllFamilies<kFor>);
}

}  // namespace abi_model
