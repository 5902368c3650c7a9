// The rdma_cm commands (ucma.c, and cma.c behind it).
#include <rdma/rdma_user_cm.h>

#include <cstddef>
#include <cstring>

#include "tests/commands/accepting_device.h"
#include "tests/commands/sweep.h"

using namespace commands;

namespace {

enum Family : uint16_t { kUnspecified = 0, kInet = 2, kInet6 = 10, kIb = 27 };
enum class Role { source, destination, lone_destination, group };

struct Inet {
  uint16_t sin_family, sin_port;
  uint32_t sin_addr;
  uint8_t sin_zero[8];
};

struct Ib {
  uint16_t sib_family, sib_pkey;
  uint32_t sib_flowinfo;
  uint8_t sib_addr[16];
  uint64_t sib_sid, sib_sid_mask, sib_scope_id;
};

// An address that was stored in a request.
struct Address {
  uint16_t size;
  Fields used;
};

// Each view is laid over the storage only to name its bytes.
template <class View>
const View& view(Bytes storage) {
  return *reinterpret_cast<const View*>(storage.data);
}

Address inet(Bytes storage, Role role) {
  const Inet address = {.sin_family = kInet};
  memcpy(storage.data, &address, sizeof address);
  const Inet& a = view<Inet>(storage);
  return {sizeof a, MEMBERS(a, sin_family, sin_addr) +
                        (role == Role::group ? Fields() : MEMBERS(a, sin_port))};
}

// A source's flow information feeds the route (cma_query_ib_route); cma_check_linklocal wants the
// scope of a link-local address, and cma_bind_addr takes the destination's if there is no source.
Address inet6(Bytes storage, Role role, bool link_local) {
  sockaddr_in6 address = {.sin6_family = kInet6};
  address.sin6_addr.s6_addr[0] = role == Role::group ? 0xff : link_local ? 0xfe : 0xfd;
  address.sin6_addr.s6_addr[1] = role == Role::group ? 0x0e : 0x80;
  memcpy(storage.data, &address, sizeof address);
  const auto& a = view<sockaddr_in6>(storage);
  Fields used = MEMBERS(a, sin6_family, sin6_addr);
  if (role != Role::group) used = used + MEMBERS(a, sin6_port);
  if (role == Role::source) used = used + MEMBERS(a, sin6_flowinfo);
  const bool scoped = role == Role::source || role == Role::lone_destination;
  if (scoped && link_local) used = used + MEMBERS(a, sin6_scope_id);
  return {sizeof a, used};
}

// cma_port_is_unique applies sib_sid_mask to a destination too.
Address ib(Bytes storage, Role role) {
  const Ib address = {.sib_family = kIb, .sib_addr = {0xfe, 0x80}};
  memcpy(storage.data, &address, sizeof address);
  const Ib& a = view<Ib>(storage);
  Fields used = MEMBERS(a, sib_family, sib_addr);
  if (role != Role::group) used = used + MEMBERS(a, sib_pkey, sib_sid, sib_sid_mask);
  if (role == Role::source) used = used + MEMBERS(a, sib_flowinfo);
  return {sizeof a, used};
}

// rdma_addr_size is 0 for it, and the command is refused on that alone.
Address unknown_family(Bytes storage, Role /*role*/) {
  const uint16_t family = 99;
  memcpy(storage.data, &family, sizeof family);
  return {0, Fields("ss_family", storage.first(sizeof family))};
}

using Store = Address (*)(Bytes, Role);

const std::vector<Store> kIpAddresses = {
    inet, [](Bytes storage, Role role) { return inet6(storage, role, false); },
    [](Bytes storage, Role role) { return inet6(storage, role, true); }};
const std::vector<Store> kAllAddresses = {kIpAddresses[0], kIpAddresses[1], kIpAddresses[2], ib,
                                          unknown_family};

uint32_t create_id(uint16_t port_space, uint8_t qp_type = 0) {
  rdma_ucm_create_id_resp response = {};
  const rdma_ucm_create_id request = {1, address_of(response), port_space, qp_type};
  CHECK_EQ(send_rdma_cm(rdma_cm_fd(), RDMA_USER_CM_CMD_CREATE_ID, request, sizeof response), 0);
  return response.id;
}

template <class Request>
Fields private_data(const Request& r) {
  const rdma_ucm_conn_param& p = r.conn_param;
  return MEMBERS(r, id, conn_param.valid, conn_param.private_data_len) +
         Fields("conn_param.private_data", Bytes(p.private_data).first(p.private_data_len));
}

template <class Request>
Fields connection(const Request& r) {
  return private_data(r) + MEMBERS(r.conn_param, qp_num, srq, responder_resources, initiator_depth,
                                   flow_control, rnr_retry_count)
                               .under("conn_param");
}

template <class Request>
Fields ece(const Request& r) {
  return MEMBERS(r, ece.vendor_id, ece.attr_mod);
}

// rdma_init_qp_attr gives such an id's QP a state, access flags and a port, and no P_Key index.
uint32_t iwarp_id() {
  static const int fd = accepting_writes_to(rdma_cm_fd());
  ib_uverbs_qp_attr answer = {.qp_attr_mask = 1 << 0 | 1 << 3 | 1 << 5};
  const rdma_ucm_init_qp_attr request = {address_of(answer), create_id(RDMA_PS_TCP), 1};
  CHECK_EQ(send_rdma_cm(fd, RDMA_USER_CM_CMD_INIT_QP_ATTR, request, sizeof answer), 0);
  return request.id;
}

// cma_connect_iw and cma_accept_iw.
template <class Request>
Fields iwarp_connection(const Request& r) {
  return private_data(r) +
         MEMBERS(r.conn_param, qp_num, responder_resources, initiator_depth).under("conn_param");
}

}  // namespace

SCENARIO(cm, CREATE_ID, each_port_space) {
  rdma_ucm_create_id r = {.response = scratch_response(), .qp_type = IB_UVERBS_QPT_RC};
  for (const uint16_t port_space : {RDMA_PS_TCP, RDMA_PS_UDP, RDMA_PS_IPOIB, RDMA_PS_IB}) {
    r.ps = port_space;
    sweep_rdma_cm(RDMA_USER_CM_CMD_CREATE_ID, r, 4,
                  MEMBERS(r, uid, response, ps) +
                      (port_space == RDMA_PS_IB ? MEMBERS(r, qp_type) : Fields()));
  }
}

SCENARIO(cm, DESTROY_ID, plain) {
  rdma_ucm_destroy_id r = {scratch_response(), kUnseen};
  sweep_rdma_cm(RDMA_USER_CM_CMD_DESTROY_ID, r, 4, MEMBERS(r, response, id));
}

SCENARIO(cm, LEAVE_MCAST, plain) {
  rdma_ucm_destroy_id r = {scratch_response(), kUnseen};
  sweep_rdma_cm(RDMA_USER_CM_CMD_LEAVE_MCAST, r, 4, MEMBERS(r, response, id));
}

SCENARIO(cm, BIND_IP, each_family) {
  for (const Store store : kIpAddresses) {
    rdma_ucm_bind_ip r = {.id = kUnseen};
    const Address address = store(r.addr, Role::source);
    sweep_rdma_cm(RDMA_USER_CM_CMD_BIND_IP, r, 0, MEMBERS(r, id) + address.used.under("addr"));
  }
}

SCENARIO(cm, BIND, each_family) {
  for (const Store store : kAllAddresses) {
    rdma_ucm_bind r = {.id = kUnseen};
    const Address address = store(r.addr, Role::source);
    r.addr_size = address.size;
    sweep_rdma_cm(RDMA_USER_CM_CMD_BIND, r, 0,
                  MEMBERS(r, id, addr_size, reserved) + address.used.under("addr"));
  }
}

SCENARIO(cm, RESOLVE_IP, each_family) {
  for (const Store store : kIpAddresses) {
    rdma_ucm_resolve_ip r = {.id = kUnseen, .timeout_ms = 1};
    sweep_rdma_cm(RDMA_USER_CM_CMD_RESOLVE_IP, r, 0,
                  MEMBERS(r, id, timeout_ms, src_addr.sin6_family) +
                      store(r.dst_addr, Role::lone_destination).used.under("dst_addr"));
    sweep_rdma_cm(RDMA_USER_CM_CMD_RESOLVE_IP, r, 0,
                  MEMBERS(r, id, timeout_ms) +
                      store(r.dst_addr, Role::destination).used.under("dst_addr") +
                      store(r.src_addr, Role::source).used.under("src_addr"));
  }
}

// resolve_prepare_src drops the source, all but its family. The wrong src_size has the command
// refused, so the id stays as it is throughout the sweep.
SCENARIO(cm, RESOLVE_ADDR, already_bound) {
  rdma_ucm_bind_ip bind = {.id = create_id(RDMA_PS_TCP)};
  inet(bind.addr, Role::source);
  CHECK_EQ(send_rdma_cm(rdma_cm_fd(), RDMA_USER_CM_CMD_BIND_IP, bind), 0);
  rdma_ucm_resolve_addr r = {
      .id = bind.id, .timeout_ms = 1, .src_size = 1, .dst_size = sizeof(Inet)};
  inet(r.src_addr, Role::source);
  sweep_rdma_cm(RDMA_USER_CM_CMD_RESOLVE_ADDR, r, 0,
                MEMBERS(r, id, timeout_ms, src_size, dst_size, reserved) +
                    MEMBERS(view<Inet>(r.src_addr), sin_family).under("src_addr") +
                    inet(r.dst_addr, Role::destination).used.under("dst_addr"));
}

// A src_size of 0 only skips the size check.
SCENARIO(cm, RESOLVE_ADDR, each_family) {
  for (const Store store : kAllAddresses) {
    rdma_ucm_resolve_addr r = {.id = kUnseen, .timeout_ms = 1};
    const Address alone = store(r.dst_addr, Role::lone_destination);
    r.dst_size = alone.size;
    const Fields always = MEMBERS(r, id, timeout_ms, src_size, dst_size, reserved);
    sweep_rdma_cm(RDMA_USER_CM_CMD_RESOLVE_ADDR, r, 0,
                  always + alone.used.under("dst_addr") + MEMBERS(r, src_addr.ss_family));
    const Fields used = always + store(r.dst_addr, Role::destination).used.under("dst_addr");
    const Address source = store(r.src_addr, Role::source);
    for (const uint16_t size : {uint16_t{0}, source.size}) {
      r.src_size = size;
      sweep_rdma_cm(RDMA_USER_CM_CMD_RESOLVE_ADDR, r, 0, used + source.used.under("src_addr"));
    }
  }
}

SCENARIO(cm, JOIN_IP_MCAST, each_family) {
  for (const Store store : kIpAddresses) {
    rdma_ucm_join_ip_mcast r = {.response = scratch_response(), .id = kUnseen};
    const Address group = store(r.addr, Role::group);
    sweep_rdma_cm(RDMA_USER_CM_CMD_JOIN_IP_MCAST, r, 4,
                  MEMBERS(r, response, id) + group.used.under("addr"));
  }
}

SCENARIO(cm, JOIN_MCAST, each_family) {
  for (const Store store : kAllAddresses) {
    rdma_ucm_join_mcast r = {.response = scratch_response(), .id = kUnseen};
    const Address group = store(r.addr, Role::group);
    r.addr_size = group.size;
    sweep_rdma_cm(RDMA_USER_CM_CMD_JOIN_MCAST, r, 4,
                  MEMBERS(r, response, id, addr_size, join_flags) + group.used.under("addr"));
  }
}

SCENARIO(cm, RESOLVE_ROUTE, plain) {
  rdma_ucm_resolve_route r = {kUnseen, 1};
  sweep_rdma_cm(RDMA_USER_CM_CMD_RESOLVE_ROUTE, r, 0, MEMBERS(r, id, timeout_ms));
}

SCENARIO(cm, QUERY_ROUTE, plain) {
  rdma_ucm_query r = {scratch_response(), kUnseen};
  sweep_rdma_cm(RDMA_USER_CM_CMD_QUERY_ROUTE, r, sizeof(rdma_ucm_query_route_resp),
                MEMBERS(r, response, id));
}

SCENARIO(cm, QUERY, plain) {
  rdma_ucm_query r = {scratch_response(), kUnseen};
  sweep_rdma_cm(RDMA_USER_CM_CMD_QUERY, r, sizeof(rdma_ucm_query_addr_resp),
                MEMBERS(r, response, id, option));
}

SCENARIO(cm, LISTEN, surplus_is_ignored) {
  struct {
    uint32_t id, backlog, surplus;
  } r = {kUnseen};
  sweep_rdma_cm(RDMA_USER_CM_CMD_LISTEN, r, 0, MEMBERS(r, id, backlog));
}

SCENARIO(cm, CONNECT, connected) {
  rdma_ucm_connect r = {.conn_param = {.private_data_len = 5, .valid = 1}};
  const Fields used = connection(r) + MEMBERS(r, conn_param.retry_count);
  for (const uint32_t id :
       {kUnseen, create_id(RDMA_PS_TCP), create_id(RDMA_PS_IB, IB_UVERBS_QPT_RC)}) {
    r.id = id;
    sweep_rdma_cm(RDMA_USER_CM_CMD_CONNECT, r, 0, used + ece(r));
  }
}

SCENARIO(cm, CONNECT, ece_counts_only_when_whole) {
  rdma_ucm_connect r = {.conn_param = {.private_data_len = 5, .valid = 1}, .id = kUnseen};
  for (const size_t size : {offsetof(rdma_ucm_connect, ece), sizeof r - 4}) {
    sweep_rdma_cm(RDMA_USER_CM_CMD_CONNECT, Bytes(r).first(size), 0,
                  connection(r) + MEMBERS(r, conn_param.retry_count));
  }
}

// cma_resolve_ib_udp sends the private data and nothing else.
SCENARIO(cm, CONNECT, datagram) {
  rdma_ucm_connect r = {.conn_param = {.private_data_len = 5, .valid = 1}};
  for (const uint32_t id : {create_id(RDMA_PS_UDP), create_id(RDMA_PS_IB, IB_UVERBS_QPT_UD)}) {
    r.id = id;
    sweep_rdma_cm(RDMA_USER_CM_CMD_CONNECT, r, 0, private_data(r));
  }
}

SCENARIO(cm, CONNECT, iwarp) {
  rdma_ucm_connect r = {.conn_param = {.private_data_len = 5, .valid = 1}, .id = iwarp_id()};
  sweep_rdma_cm(RDMA_USER_CM_CMD_CONNECT, r, 0, iwarp_connection(r));
}

SCENARIO(cm, ACCEPT, iwarp) {
  rdma_ucm_accept r = {.conn_param = {.private_data_len = 5, .valid = 1}, .id = iwarp_id()};
  sweep_rdma_cm(RDMA_USER_CM_CMD_ACCEPT, r, 0, iwarp_connection(r) + MEMBERS(r, uid));
}

SCENARIO(cm, ACCEPT, connected) {
  rdma_ucm_accept r = {.conn_param = {.private_data_len = 5, .valid = 1}, .id = kUnseen};
  const Fields used = connection(r) + MEMBERS(r, uid);
  sweep_rdma_cm(RDMA_USER_CM_CMD_ACCEPT, r, 0, used + ece(r));
  sweep_rdma_cm(RDMA_USER_CM_CMD_ACCEPT, Bytes(r).first(offsetof(rdma_ucm_accept, ece)), 0, used);
}

// cma_rep_recv answers with an RTU, which has no ECE.
SCENARIO(cm, ACCEPT, without_parameters) {
  rdma_ucm_accept r = {.conn_param = {.private_data_len = 5}, .id = kUnseen};
  sweep_rdma_cm(RDMA_USER_CM_CMD_ACCEPT, r, 0, MEMBERS(r, id, conn_param.valid));
}

SCENARIO(cm, ACCEPT, datagram) {
  rdma_ucm_accept r = {.conn_param = {.private_data_len = 5, .valid = 1},
                       .id = create_id(RDMA_PS_UDP)};
  sweep_rdma_cm(RDMA_USER_CM_CMD_ACCEPT, r, 0,
                private_data(r) + MEMBERS(r, uid, conn_param.qp_num) + ece(r));
}

// ucma_copy_conn_param keeps qkey only if the id's own address is AF_IB.
SCENARIO(cm, ACCEPT, datagram_with_an_ib_address) {
  rdma_ucm_bind bind = {.id = create_id(RDMA_PS_IB, IB_UVERBS_QPT_UD), .addr_size = sizeof(Ib)};
  const Ib any = {.sib_family = kIb};
  memcpy(&bind.addr, &any, sizeof any);
  CHECK_EQ(send_rdma_cm(rdma_cm_fd(), RDMA_USER_CM_CMD_BIND, bind), 0);
  rdma_ucm_accept r = {.conn_param = {.private_data_len = 5, .valid = 1}, .id = bind.id};
  sweep_rdma_cm(RDMA_USER_CM_CMD_ACCEPT, r, 0,
                private_data(r) + MEMBERS(r, uid, conn_param.qp_num, conn_param.qkey) + ece(r));
}

// cma_send_sidr_rep sends the ECE either way.
SCENARIO(cm, ACCEPT, datagram_without_parameters) {
  rdma_ucm_accept r = {.id = create_id(RDMA_PS_UDP)};
  sweep_rdma_cm(RDMA_USER_CM_CMD_ACCEPT, r, 0, MEMBERS(r, id, conn_param.valid) + ece(r));
}

SCENARIO(cm, REJECT, plain) {
  rdma_ucm_reject r = {.id = kUnseen};
  const Fields always = MEMBERS(r, id, private_data_len, reason);
  sweep_rdma_cm(RDMA_USER_CM_CMD_REJECT, r, 0, always);
  r.private_data_len = 9;
  sweep_rdma_cm(RDMA_USER_CM_CMD_REJECT, r, 0,
                always + Fields("private_data", Bytes(r.private_data).first(9)));
}

SCENARIO(cm, DISCONNECT, plain) {
  rdma_ucm_disconnect r = {kUnseen};
  sweep_rdma_cm(RDMA_USER_CM_CMD_DISCONNECT, r, 0, MEMBERS(r, id));
}

SCENARIO(cm, INIT_QP_ATTR, plain) {
  rdma_ucm_init_qp_attr r = {scratch_response(), kUnseen};
  sweep_rdma_cm(RDMA_USER_CM_CMD_INIT_QP_ATTR, r, sizeof(ib_uverbs_qp_attr),
                MEMBERS(r, response, id, qp_state));
}

SCENARIO(cm, GET_EVENT, plain) {
  rdma_ucm_get_event r = {scratch_response()};
  sweep_rdma_cm(RDMA_USER_CM_CMD_GET_EVENT, r, sizeof(rdma_ucm_event_resp), MEMBERS(r, response));
}

SCENARIO(cm, NOTIFY, plain) {
  rdma_ucm_notify r = {kUnseen};
  sweep_rdma_cm(RDMA_USER_CM_CMD_NOTIFY, r, 0, MEMBERS(r, id, event));
}

SCENARIO(cm, MIGRATE_ID, plain) {
  rdma_ucm_migrate_id r = {scratch_response(), kUnseen, static_cast<uint32_t>(rdma_cm_fd())};
  sweep_rdma_cm(RDMA_USER_CM_CMD_MIGRATE_ID, r, 4, MEMBERS(r, response, id, fd));
}

SCENARIO(cm, SET_OPTION, id_options) {
  uint8_t value[4] = {};
  for (auto [name, size] : {std::pair<uint32_t, uint32_t>{RDMA_OPTION_ID_TOS, 1},
                            {RDMA_OPTION_ID_REUSEADDR, 4},
                            {RDMA_OPTION_ID_AFONLY, 4},
                            {RDMA_OPTION_ID_ACK_TIMEOUT, 1}}) {
    rdma_ucm_set_option r = {address_of(value), kUnseen, RDMA_OPTION_ID, name, size};
    poison(value);
    define({value, size});
    sweep_rdma_cm(
        RDMA_USER_CM_CMD_SET_OPTION, r, 0,
        Fields("optval", Bytes(value, size)) + MEMBERS(r, optval, id, level, optname, optlen),
        {value, size});
  }
}

// ucma_set_ib_path reads flags up to the first primary path, and then that record alone.
SCENARIO(cm, SET_OPTION, ib_path) {
  ib_path_rec_data paths[3] = {{IB_PATH_ALTERNATE},
                               {IB_PATH_GMP | IB_PATH_PRIMARY | IB_PATH_BIDIRECTIONAL}};
  rdma_ucm_set_option r = {address_of(paths), kUnseen, RDMA_OPTION_IB, RDMA_OPTION_IB_PATH,
                           sizeof paths};
  sweep_rdma_cm(RDMA_USER_CM_CMD_SET_OPTION, r, 0,
                MEMBERS(r, optval, id, level, optname, optlen) +
                    (MEMBERS(paths[0], flags) + MEMBERS(paths[1], flags, path_rec)).under("optval"),
                paths);
}
