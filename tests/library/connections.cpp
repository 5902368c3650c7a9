// librdmacm's calls.
#include <rdma/rdma_cma.h>
#include <rdma/rdma_verbs.h>

#include <cstring>

#include "tests/library/sweep.h"

using namespace support;

namespace {

constexpr int kTimeoutMs = 20000;

template <typename Address>
sockaddr* generic(Address* address) {
  return reinterpret_cast<sockaddr*>(address);
}

rdma_cm_id* create_id(rdma_port_space space = RDMA_PS_TCP) {
  rdma_cm_id* id = nullptr;
  CHECK_EQ(rdma_create_id(rdma_create_event_channel(), &id, nullptr, space), 0);
  return id;
}

rdma_cm_id* await(rdma_cm_id* id, rdma_cm_event_type type) {
  rdma_cm_event* event = nullptr;
  CHECK_EQ(rdma_get_cm_event(id->channel, &event), 0);
  CHECK_EQ(rdma_event_str(event->event), rdma_event_str(type));
  rdma_cm_id* subject = event->id;
  rdma_ack_cm_event(event);
  return subject;
}

rdma_cm_id* bound_id(rdma_port_space space = RDMA_PS_TCP) {
  rdma_cm_id* id = create_id(space);
  sockaddr_in any_port = local_address();
  CHECK_EQ(rdma_bind_addr(id, generic(&any_port)), 0);
  return id;
}

rdma_cm_id* with_qp(rdma_cm_id* id) {
  ibv_qp_init_attr attr = {.cap = {1, 1, 1, 1, 0}, .qp_type = id->qp_type};
  CHECK_EQ(rdma_create_qp(id, nullptr, &attr), 0);
  return id;
}

struct Listener {
  explicit Listener(rdma_port_space space = RDMA_PS_TCP) : id(bound_id(space)) {
    CHECK_EQ(rdma_listen(id, 64), 0);
    address = local_address(ntohs(rdma_get_src_port(id)));
  }

  rdma_cm_id* client_with_route() {
    rdma_cm_id* client = create_id(id->ps);
    CHECK_EQ(rdma_resolve_addr(client, nullptr, generic(&address), kTimeoutMs), 0);
    await(client, RDMA_CM_EVENT_ADDR_RESOLVED);
    CHECK_EQ(rdma_resolve_route(client, kTimeoutMs), 0);
    return await(client, RDMA_CM_EVENT_ROUTE_RESOLVED);
  }

  rdma_cm_id* request() {
    CHECK_EQ(rdma_connect(with_qp(client_with_route()), nullptr), 0);
    return await(id, RDMA_CM_EVENT_CONNECT_REQUEST);
  }

  rdma_cm_id* id;
  sockaddr_in address;
};

}  // namespace

#define PARAMETER(command, member) \
  INPUT(conn_param->member, "rdma_cm(" #command ".conn_param." #member ")")

CASE(cm_connect) {
  Listener listener;
  char data[8] = {};
  poison(data[7]);
  rdma_conn_param values = {.private_data = data, .private_data_len = 7, .qp_num = 1};
  rdma_conn_param* conn_param = &values;
  sweep({values},
        {INPUT(conn_param->private_data, "rdma_connect(conn_param.private_data)"),
         {data[6], "conn_param->private_data[6]", "rdma_cm(CONNECT.conn_param.private_data)"},
         PARAMETER(CONNECT, private_data_len),
         PARAMETER(CONNECT, responder_resources),
         PARAMETER(CONNECT, initiator_depth),
         PARAMETER(CONNECT, flow_control),
         PARAMETER(CONNECT, retry_count),
         PARAMETER(CONNECT, rnr_retry_count)},
        [&] { CHECK_EQ(rdma_connect(with_qp(listener.client_with_route()), conn_param), 0); });
  sweep({}, {PARAMETER(CONNECT, qp_num), PARAMETER(CONNECT, srq)},
        [&] { CHECK_EQ(rdma_connect(listener.client_with_route(), conn_param), 0); });
}

CASE(cm_connect_of_a_datagram_id) {
  Listener listener(RDMA_PS_UDP);
  rdma_conn_param values = {};
  sweep(
      {values.flow_control, values.retry_count, values.rnr_retry_count, values.srq, values.qp_num},
      {}, [&] { CHECK_EQ(rdma_connect(listener.client_with_route(), &values), 0); });
}

// These decide nothing, but Memcheck would report the library's test of them.
CASE(cm_connect_depths_of_a_datagram_id) {
  Listener listener(RDMA_PS_UDP);
  rdma_conn_param values = {};
  poison(values.initiator_depth);
  expect_report("rdma_connect(conn_param.initiator_depth)", "even where it has no use for it");
  expect_one_error([&] { CHECK_EQ(rdma_connect(listener.client_with_route(), &values), 0); });
}

CASE(cm_connect_pointer_to_no_private_data) {
  Listener listener;
  rdma_conn_param values = {};
  poison(bytes_of(values.private_data));
  expect_report("rdma_connect(conn_param.private_data)", "even where it has no use for it");
  expect_one_error([&] { rdma_connect(with_qp(listener.client_with_route()), &values); });
}

// The depths also go into the QP, by commands that librdmacm sends first.
CASE(cm_accept) {
  Listener listener;
  rdma_conn_param values = {}, *conn_param = &values;
  sweep({Bytes(values).from(offsetof(rdma_conn_param, responder_resources))},
        {PARAMETER(ACCEPT, responder_resources), PARAMETER(ACCEPT, initiator_depth),
         PARAMETER(ACCEPT, flow_control), PARAMETER(ACCEPT, rnr_retry_count)},
        [&] { CHECK_EQ(rdma_accept(with_qp(listener.request()), conn_param), 0); });
}

CASE(cm_reject) {
  Listener listener;
  char private_data[8] = {};
  uint8_t private_data_len = 4;
  sweep({Bytes(private_data).from(3)},
        {INPUT(private_data[3], "rdma_cm(REJECT.private_data)"),
         INPUT(private_data_len, "rdma_cm(REJECT.private_data_len)")},
        [&] { CHECK_EQ(rdma_reject(listener.request(), private_data, private_data_len), 0); });
}

CASE(cm_bind_by_family) {
  sockaddr_in ipv4 = local_address(), *addr = &ipv4;
  sweep({ipv4},
        {INPUT(addr->sin_family, ".addr.sin_family)"), INPUT(addr->sin_port, ".addr.sin_port)"),
         INPUT(addr->sin_addr, ".addr.sin_addr)")},
        [&] { CHECK_EQ(rdma_bind_addr(create_id(), generic(addr)), 0); });
}

CASE(cm_bind_to_ipv6) {
  sockaddr_in6 ipv6 = {.sin6_family = AF_INET6}, *addr = &ipv6;
  const auto bind = [&] { rdma_bind_addr(create_id(), generic(addr)); };
  sweep({ipv6},
        {ANY_REPORT(addr->sin6_family), ANY_REPORT(addr->sin6_port),
         ANY_REPORT(addr->sin6_flowinfo), ANY_REPORT(addr->sin6_addr)},
        bind);
  ipv6.sin6_addr = {{{0xfe, 0x80}}};
  sweep({}, {ANY_REPORT(addr->sin6_scope_id)}, bind);
}

CASE(cm_resolve_addr) {
  sockaddr_in source = local_address(), destination = local_address(1);
  sockaddr_in *src_addr = &source, *dst_addr = &destination;
  int timeout_ms = kTimeoutMs;
  sweep({source.sin_zero, destination.sin_zero},
        {INPUT(src_addr->sin_port, ".src_addr.sin_port)"),
         INPUT(dst_addr->sin_port, ".dst_addr.sin_port)"),
         INPUT(dst_addr->sin_family, ".dst_addr.sin_family)"), INPUT(timeout_ms, ".timeout_ms)")},
        [&] { rdma_resolve_addr(create_id(), generic(src_addr), generic(dst_addr), timeout_ms); });
  // The id has its source already.
  sweep({source.sin_port, source.sin_addr}, {},
        [&] { rdma_resolve_addr(bound_id(), generic(src_addr), generic(dst_addr), timeout_ms); });
}

CASE(cm_create_qp) {
  ibv_qp_init_attr attr = {.cap = {1, 1, 1, 1, 0}, .qp_type = IBV_QPT_RC}, *qp_init_attr = &attr;
  expect_not_in_log("param ibv_");
  sweep({attr},
        {INPUT(qp_init_attr->send_cq, "rdma_create_qp(qp_init_attr.send_cq)"),
         ANY_REPORT(qp_init_attr->recv_cq), ANY_REPORT(qp_init_attr->srq),
         ANY_REPORT(qp_init_attr->cap.max_send_wr), ANY_REPORT(qp_init_attr->cap.max_recv_wr),
         ANY_REPORT(qp_init_attr->cap.max_send_sge), ANY_REPORT(qp_init_attr->cap.max_recv_sge),
         ANY_REPORT(qp_init_attr->cap.max_inline_data), ANY_REPORT(qp_init_attr->qp_type),
         ANY_REPORT(qp_init_attr->sq_sig_all)},
        [&] { CHECK_EQ(rdma_create_qp(bound_id(), nullptr, qp_init_attr), 0); });
}

CASE(cm_create_qp_ex) {
  ibv_qp_init_attr_ex attr = {.cap = {1, 1, 1, 1, 0}, .qp_type = IBV_QPT_RC}, *qp_init_attr = &attr;
  sweep({Bytes(attr).from(offsetof(ibv_qp_init_attr_ex, comp_mask)), bytes_of(attr.send_cq),
         bytes_of(attr.recv_cq)},
        {INPUT(qp_init_attr->comp_mask, "rdma_create_qp_ex(qp_init_attr.comp_mask)"),
         ANY_REPORT(qp_init_attr->send_cq), ANY_REPORT(qp_init_attr->recv_cq)},
        [&] { CHECK_EQ(rdma_create_qp_ex(bound_id(), qp_init_attr), 0); });
}

CASE(cm_create_srq) {
  ibv_srq_init_attr values = {.attr = {.max_wr = 4, .max_sge = 1}}, *attr = &values;
  expect_not_in_log("param ibv_");
  sweep({values},
        {ANY_REPORT(attr->attr.max_wr), ANY_REPORT(attr->attr.max_sge),
         ANY_REPORT(attr->attr.srq_limit)},
        [&] { CHECK_EQ(rdma_create_srq(bound_id(), nullptr, attr), 0); });
}

CASE(cm_init_qp_attr) {
  rdma_cm_id* id = bound_id();
  ibv_qp_attr attr = {.qp_state = IBV_QPS_INIT}, *qp_attr = &attr;
  int mask = 0;
  sweep({attr, mask}, {INPUT(qp_attr->qp_state, "rdma_cm(INIT_QP_ATTR.qp_state)")},
        [&] { CHECK_EQ(rdma_init_qp_attr(id, qp_attr, &mask), 0); });
}

CASE(cm_set_option) {
  rdma_cm_id* id = create_id();
  uint8_t optval[2] = {};
  int level = RDMA_OPTION_ID, optname = RDMA_OPTION_ID_TOS;
  sweep({optval},
        {INPUT(optval[0], "rdma_cm(SET_OPTION.optval)"), INPUT(level, "rdma_cm(SET_OPTION.level)"),
         INPUT(optname, "rdma_cm(SET_OPTION.optname)")},
        [&] { CHECK_EQ(rdma_set_option(id, level, optname, optval, 1), 0); });
}

CASE(cm_set_paths) {
  rdma_cm_id* id = create_id();
  ibv_path_data optval[3] = {};
  optval[1].flags = IBV_PATH_FLAG_GMP | IBV_PATH_FLAG_PRIMARY | IBV_PATH_FLAG_BIDIRECTIONAL;
  sweep({optval[0].path, optval[1].reserved, optval[2]},
        {INPUT(optval[1].flags, "optval.flags)"), INPUT(optval[1].path, "optval.path_rec)")},
        [&] { rdma_set_option(id, RDMA_OPTION_IB, RDMA_OPTION_IB_PATH, optval, sizeof optval); });
}

CASE(cm_getaddrinfo) {
  rdma_addrinfo values = {.ai_flags = RAI_NUMERICHOST | RAI_NOROUTE, .ai_port_space = RDMA_PS_TCP};
  rdma_addrinfo *hints = &values, *found = nullptr;
  char node[16] = "127.0.0.1";
  poison(Bytes(node).from(strlen(node) + 1));
#define HINT(member) INPUT(hints->member, "rdma_getaddrinfo(hints." #member ")")
  sweep({values},
        {HINT(ai_flags), HINT(ai_family), HINT(ai_qp_type), HINT(ai_port_space), HINT(ai_src_len),
         INPUT(node[8], "rdma_getaddrinfo(node)")},
        [&] { CHECK_EQ(rdma_getaddrinfo(node, "7", hints, &found), 0); });
  sockaddr_in address = local_address();
  values.ai_dst_addr = generic(&address);
  values.ai_dst_len = sizeof address;
  values.ai_flags |= RAI_PASSIVE;
  sweep({values.ai_family, address}, {HINT(ai_dst_len), HINT(ai_dst_addr)},
        [&] { CHECK_EQ(rdma_getaddrinfo(nullptr, nullptr, hints, &found), 0); });
#undef HINT
}

CASE(cm_create_ep) {
  Listener listener;
  rdma_addrinfo values = {.ai_qp_type = IBV_QPT_RC, .ai_port_space = RDMA_PS_TCP}, *res = &values;
  values.ai_dst_len = sizeof listener.address;
  values.ai_dst_addr = generic(&listener.address);
  ibv_qp_init_attr attr = {.cap = {1, 1, 1, 1, 0}}, *qp_init_attr = &attr;
  const ibv_qp_init_attr fresh = attr;
  rdma_cm_id* id = nullptr;
  sweep({values, attr.qp_type, attr.sq_sig_all},
        {INPUT(res->ai_flags, "rdma_create_ep(res.ai_flags)"),
         ANY_REPORT(res->ai_qp_type),
         ANY_REPORT(res->ai_port_space),
         ANY_REPORT(res->ai_src_len),
         ANY_REPORT(res->ai_dst_len),
         ANY_REPORT(res->ai_dst_addr),
         ANY_REPORT(res->ai_route_len),
         ANY_REPORT(res->ai_connect_len),
         ANY_REPORT(qp_init_attr->sq_sig_all),
         {listener.address.sin_port, "res->ai_dst_addr->sin_port", ".dst_addr.sin_port)"}},
        [&] {
          memcpy(&attr, &fresh, offsetof(ibv_qp_init_attr, qp_type));
          CHECK_EQ(rdma_create_ep(&id, res, nullptr, qp_init_attr), 0);
        });
}

CASE(cm_join_and_leave) {
  sockaddr_in group = {AF_INET, 0, {htonl(0xef010203)}}, *addr = &group;
  rdma_cm_join_mc_attr_ex attr = {RDMA_CM_JOIN_MC_ATTR_RESERVED - 1, 0, generic(addr)};
  rdma_cm_join_mc_attr_ex* mc_join_attr = &attr;
  sweep({group.sin_port, group.sin_zero},
        {INPUT(mc_join_attr->comp_mask, "rdma_join_multicast_ex(mc_join_attr.comp_mask)"),
         ANY_REPORT(mc_join_attr->join_flags),
         ANY_REPORT(mc_join_attr->addr),
         {group.sin_addr, "mc_join_attr->addr->sin_addr", ".addr.sin_addr)"}},
        [&] { rdma_join_multicast_ex(bound_id(RDMA_PS_UDP), mc_join_attr, nullptr); });
  sweep({group.sin_port, group.sin_zero}, {INPUT(addr->sin_addr, ".addr.sin_addr)")},
        [&] { rdma_join_multicast(bound_id(RDMA_PS_UDP), generic(addr), nullptr); });

  sockaddr_in same = group;
  sweep({}, {INPUT(addr->sin_zero, "rdma_leave_multicast(addr.sin_zero)")}, [&] {
    rdma_cm_id* id = bound_id(RDMA_PS_UDP);
    CHECK_EQ(rdma_join_multicast(id, generic(&same), nullptr), 0);
    await(id, RDMA_CM_EVENT_MULTICAST_JOIN);
    CHECK_EQ(rdma_leave_multicast(id, generic(addr)), 0);
  });
}

CASE(cm_local_ece) {
  rdma_cm_id* id = create_id();
  ibv_ece values = {.vendor_id = 1}, *ece = &values;
  sweep({values}, {ANY_REPORT(ece->vendor_id), ANY_REPORT(ece->comp_mask)},
        [&] { CHECK_EQ(rdma_set_local_ece(id, ece), 0); });
}
