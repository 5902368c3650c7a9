// From drivers/infiniband/core/ucma.c and cma.c.
#include <netinet/in.h>
#include <rdma/ib_user_ioctl_verbs.h>
#include <rdma/rdma_user_cm.h>

#include "tests/abi-model/newer_core.h"
#include "tests/abi-model/rules.h"

namespace abi_test {
namespace {

constexpr uint8_t kRc = IB_UVERBS_QPT_RC, kUd = IB_UVERBS_QPT_UD;
constexpr sa_family_t kAfIb = 27;

Program on_id(Program program, uint8_t qp_type, uint16_t bound_family = 0) {
  return program.knowing(ObjectKind::CmId, {.qp_type = qp_type, .address_family = bound_family});
}

Blob ipv6(uint8_t first, uint8_t second) {
  return sockaddr_in6{.sin6_family = AF_INET6, .sin6_addr = {{{first, second}}}};
}

// Each request has zeros but for its address.
Program bind_ip(const Blob& address) {
  return rdma_cm(RDMA_USER_CM_CMD_BIND_IP, (zeros(8) + address).sized(sizeof(rdma_ucm_bind_ip)));
}
Program bind_any(const Blob& address) {
  return rdma_cm(RDMA_USER_CM_CMD_BIND, (zeros(8) + address).sized(sizeof(rdma_ucm_bind)));
}
Program join_ip(const Blob& address) {
  return rdma_cm(RDMA_USER_CM_CMD_JOIN_IP_MCAST,
                 (zeros(16) + address).sized(sizeof(rdma_ucm_join_ip_mcast)));
}
Program join_any(const Blob& address) {
  return rdma_cm(RDMA_USER_CM_CMD_JOIN_MCAST,
                 (zeros(24) + address).sized(sizeof(rdma_ucm_join_mcast)));
}
Program resolve_ip(const Blob& source, const Blob& destination) {
  return rdma_cm(RDMA_USER_CM_CMD_RESOLVE_IP, source.sized(28) + destination.sized(28) + zeros(8));
}
Program resolve_any(const Blob& source, const Blob& destination) {
  return rdma_cm(RDMA_USER_CM_CMD_RESOLVE_ADDR,
                 zeros(16) + source.sized(128) + destination.sized(128));
}

struct FamilyFields {
  std::string ipv4, ipv6, ib;  // besides the family
};

// `send_any` takes a sockaddr_storage, and `send_ip` a sockaddr_in6.
template <typename Ip, typename Any>
void add_families(Rules& rules, const std::string& title, const std::string& name, Ip send_ip,
                  Any send_any, const FamilyFields& used) {
  const Blob inet = sa_family_t{AF_INET}, inet6 = ipv6(0x20, 0x01);
  const std::string ipv4_fields = under(name, "sin_family " + used.ipv4);
  const std::string any_family = name + ".ss_family", ip_family = name + ".sin6_family";
  rules.push_back({title + ", IPv4", send_ip({}), send_ip(inet), ipv4_fields, ip_family});
  rules.push_back({title + ", IPv6", send_ip({}), send_ip(inet6), under(name, used.ipv6)});
  rules.push_back({title + ", no room for IB", send_ip({}), send_ip(kAfIb), ""});
  rules.push_back({title + ", any IPv4", send_any({}), send_any(inet), ipv4_fields, any_family});
  rules.push_back({title + ", any IPv6", send_any({}), send_any(inet6),
                   under(name, "sin6_family " + used.ipv6), any_family});
  rules.push_back({title + ", any IB", send_any({}), send_any(kAfIb),
                   under(name, "sib_family " + used.ib), any_family});
}

void add_addresses(Rules& rules) {
  const FamilyFields local{"sin_port sin_addr", "sin6_port sin6_flowinfo sin6_addr",
                           "sib_pkey sib_flowinfo sib_addr sib_sid sib_sid_mask"};
  add_families(rules, "bind", "addr", bind_ip, bind_any, local);
  add_families(rules, "join", "addr", join_ip, join_any, {"sin_addr", "sin6_addr", "sib_addr"});
  add_families(
      rules, "source", "src_addr", [](const Blob& address) { return resolve_ip(address, {}); },
      [](const Blob& address) { return resolve_any(address, {}); }, local);
  add_families(
      rules, "destination", "dst_addr", [](const Blob& address) { return resolve_ip({}, address); },
      [](const Blob& address) { return resolve_any({}, address); },
      {"sin_port sin_addr", "sin6_port sin6_addr", "sib_pkey sib_addr sib_sid sib_sid_mask"});

  const Blob global = ipv6(0x20, 0x01), link = ipv6(0xfe, 0x80);
  const char* scope = "addr.sin6_scope_id";
  rules.push_back({"bind, link-local", bind_ip(global), bind_ip(link), scope});
  rules.push_back(
      {"bind, the end of fe80::/10", bind_ip(ipv6(0xfe, 0xc0)), bind_ip(ipv6(0xfe, 0xbf)), scope});
  rules.push_back(
      {"bind, link-local multicast", bind_ip(ipv6(0xff, 0x05)), bind_ip(ipv6(0xff, 0x12)), scope});
  rules.push_back({"source, link-local", resolve_ip(global, {}), resolve_ip(link, {}),
                   "src_addr.sin6_scope_id"});
  rules.push_back({"destination, link-local", resolve_ip({}, global), resolve_ip({}, link),
                   "dst_addr.sin6_scope_id"});
  rules.push_back({"a source makes the destination's scope needless", resolve_ip(global, global),
                   resolve_ip(global, link), ""});
  rules.push_back({"so does a binding", on_id(resolve_ip({}, link), kRc, AF_INET6),
                   resolve_ip({}, link), "dst_addr.sin6_scope_id"});

  const std::pair<Blob, std::string> sources[] = {
      {sa_family_t{AF_INET}, local.ipv4}, {link, local.ipv6 + " sin6_scope_id"}, {kAfIb, local.ib}};
  for (const auto& [source, fields] : sources) {
    rules.push_back({"a bound id drops the source", on_id(resolve_any(source, {}), kRc, AF_INET),
                     on_id(resolve_any(source, {}), kRc), under("src_addr", fields)});
  }
}

void add_connections(Rules& rules) {
  const auto connect = [](uint8_t type, uint8_t length = 0,
                          size_t size = sizeof(rdma_ucm_connect)) {
    const rdma_ucm_connect request{.conn_param = {.private_data_len = length, .valid = 1}};
    return on_id(rdma_cm(RDMA_USER_CM_CMD_CONNECT, Blob(request).sized(size)), type);
  };
  const std::string ece = under("ece", "vendor_id attr_mod");
  const std::string reply =
      under("conn_param", "srq responder_resources initiator_depth flow_control rnr_retry_count");
  rules.push_back({"CONNECT, a connection", connect(kUd), connect(kRc),
                   reply + ece + under("conn_param", "qp_num retry_count")});
  rules.push_back({"CONNECT, data", connect(kRc), connect(kRc, 1), "conn_param.private_data"});
  rules.push_back({"CONNECT, half of ECE", connect(kRc, 0, 284), connect(kRc), ece});

  const auto accept = [](uint8_t valid, uint8_t type, uint16_t family = AF_INET) {
    const rdma_ucm_accept request{.conn_param = {.private_data_len = 1, .valid = valid}};
    return on_id(rdma_cm(RDMA_USER_CM_CMD_ACCEPT, request), type, family);
  };
  const std::string given = "uid " + under("conn_param", "qp_num private_data private_data_len");
  rules.push_back({"ACCEPT, parameters", accept(0, kRc), accept(1, kRc), given + reply + ece});
  rules.push_back({"ACCEPT, a datagram's parameters", accept(0, kUd), accept(1, kUd), given});
  rules.push_back({"ACCEPT, a datagram's ECE", accept(0, kRc), accept(0, kUd), ece});
  rules.push_back(
      {"ACCEPT, a datagram over AF_IB", accept(1, kUd), accept(1, kUd, kAfIb), "conn_param.qkey"});
  rules.push_back({"ACCEPT, a connection over AF_IB", accept(1, kRc), accept(1, kRc, kAfIb), ""});

  const auto over_iwarp = [](Program program) {
    return program.knowing(ObjectKind::CmId, {.qp_type = kRc, .over_iwarp = true});
  };
  const std::string of_ib = ece + under("conn_param", "srq flow_control rnr_retry_count");
  rules.push_back(
      {"CONNECT, iWARP", over_iwarp(connect(kRc)), connect(kRc), of_ib + "conn_param.retry_count"});
  rules.push_back({"ACCEPT, iWARP", over_iwarp(accept(1, kRc)), accept(1, kRc), of_ib});

  const auto reject = [](uint8_t length) {
    return rdma_cm(RDMA_USER_CM_CMD_REJECT, rdma_ucm_reject{.private_data_len = length});
  };
  rules.push_back({"REJECT, data", reject(0), reject(1), "private_data"});
}

void add_options(Rules& rules) {
  const auto create = [](uint16_t space) {
    return rdma_cm(RDMA_USER_CM_CMD_CREATE_ID, rdma_ucm_create_id{.ps = space});
  };
  rules.push_back({"CREATE_ID, IB", create(RDMA_PS_TCP), create(RDMA_PS_IB), "qp_type"});

  const auto service = [](uint32_t flags) {
    return rdma_cm(newer::kResolveIbService, newer::ResolveIbService{.ibs = {.flags = flags}});
  };
  rules.push_back({"a service by its id", service(0), service(newer::kById), "ibs.service_id"});
  rules.push_back({"a service by name", service(0), service(newer::kByName), "ibs.service_name"});

  const auto set = [](uint32_t level, uint32_t name, const Blob& value) {
    const rdma_ucm_set_option request{kTarget, 0, level, name, static_cast<uint32_t>(value.size())};
    return rdma_cm(RDMA_USER_CM_CMD_SET_OPTION, request).mapping(kTarget, value);
  };
  const Blob other = ib_path_rec_data{.flags = 1}, primary = ib_path_rec_data{.flags = 0x2b};
  const Program path = set(RDMA_OPTION_IB, RDMA_OPTION_IB_PATH, other);
  rules.push_back({"SET_OPTION, the primary path", path,
                   set(RDMA_OPTION_IB, RDMA_OPTION_IB_PATH, other + primary), "optval.path_rec"});
  for (const Program& unparsed : {set(RDMA_OPTION_ID, RDMA_OPTION_ID_REUSEADDR, other),
                                  set(RDMA_OPTION_ID, 9, other), set(RDMA_OPTION_IB, 9, other)}) {
    rules.push_back({"SET_OPTION, only paths have members", unparsed, path, "optval.flags"});
  }
}

void add_responses(Rules& rules) {
  rules.push_back({"hdr.out counts only where there is a response",
                   rdma_cm(RDMA_USER_CM_CMD_DISCONNECT, rdma_ucm_disconnect{}),
                   rdma_cm(RDMA_USER_CM_CMD_DESTROY_ID, rdma_ucm_destroy_id{}),
                   "hdr.out response"});

  const auto query = [](uint32_t option) {
    return rdma_cm(RDMA_USER_CM_CMD_QUERY, rdma_ucm_query{kResponse, 0, option}, 8);
  };
  rules.push_back(
      {"QUERY, address", query(9), query(RDMA_USER_CM_QUERY_ADDR), "response.node_guid"});
  rules.push_back({"QUERY, GID", query(9), query(RDMA_USER_CM_QUERY_GID), "response.node_guid"});
  rules.push_back({"QUERY, paths", query(9), query(RDMA_USER_CM_QUERY_PATH),
                   under("response", "num_paths reserved")});

  const auto services = [](uint32_t option) {
    return rdma_cm(RDMA_USER_CM_CMD_QUERY, rdma_ucm_query{kResponse, 0, option}, 256);
  };
  rules.push_back({"QUERY, services", services(9), services(newer::kQueryIbService),
                   under("response", "num_service_recs reserved")});

  const std::string connection =
      under("response.param.conn",
            "qp_num qkey private_data_len srq responder_resources initiator_depth flow_control "
            "retry_count rnr_retry_count valid");
  const auto event = [](uint8_t datagram_length, uint32_t type = 0) {
    rdma_ucm_event_resp response{.event = type};
    response.param.ud.private_data_len = datagram_length;
    return rdma_cm(RDMA_USER_CM_CMD_GET_EVENT, rdma_ucm_get_event{kResponse}, sizeof response)
        .storing(kResponse, response);
  };
  rules.push_back(
      {"GET_EVENT, a datagram", event(0), event(1),
       under("response.param.ud", "qp_num qkey private_data private_data_len reserved") +
           under("response.param.ud.ah_attr",
                 "dlid sl src_path_bits static_rate is_global port_num reserved"),
       connection});
  for (const uint32_t type : {newer::kUserEvent, newer::kInternalEvent}) {
    rules.push_back({"GET_EVENT, a written one", event(0, newer::kAddrinfoResolved), event(0, type),
                     "response.param.arg32", connection});
  }
}

}  // namespace

RULES(rdma_cm) {
  add_addresses(rules);
  add_connections(rules);
  add_options(rules);
  add_responses(rules);
}

}  // namespace abi_test
