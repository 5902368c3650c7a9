// CQs, SRQs, QPs of each type, and what steers packets to them.
#include <fcntl.h>
#include <infiniband/mlx5dv.h>

#include <cstring>

#include "tests/providers/control_path/tour.h"

namespace providers {
namespace {

void try_cq(const Tour& tour) {
  ibv_comp_channel* channel = made("channel", ibv_create_comp_channel(tour.context));
  CHECK(channel);
  ibv_cq* cq = ibv_create_cq(tour.context, kDepth, nullptr, channel, 0);
  CHECK(cq);
  CHECK_EQ(ibv_req_notify_cq(cq, 0), 0);
  ibv_wc completion;
  CHECK_EQ(ibv_poll_cq(cq, 1, &completion), 0);
  done("resize_cq", ibv_resize_cq(cq, 16 * kDepth));
  ibv_modify_cq_attr moderation{IBV_CQ_ATTR_MODERATE, {4, 16}};
  done("moderate_cq", ibv_modify_cq(cq, &moderation));
  CHECK_EQ(ibv_destroy_cq(cq), 0);
  CHECK_EQ(ibv_destroy_comp_channel(channel), 0);
}

void try_extended_cq(const Tour& tour) {
  ibv_cq_init_attr_ex attr{.cqe = kDepth, .wc_flags = IBV_WC_EX_WITH_BYTE_LEN};
  ibv_cq_ex* cq = made("cq_ex", ibv_create_cq_ex(tour.context, &attr));
  if (!cq) return;
  ibv_poll_cq_attr no_attributes{};
  CHECK_EQ(ibv_start_poll(cq, &no_attributes), ENOENT);
  CHECK_EQ(ibv_destroy_cq(ibv_cq_ex_to_cq(cq)), 0);
}

void post_to(const Tour& tour, ibv_srq* srq) {
  ibv_sge sge = tour.entry();
  sge.addr += kBufferSize / 2;
  ibv_recv_wr request{.sg_list = &sge, .num_sge = 1}, *bad = nullptr;
  CHECK_EQ(ibv_post_srq_recv(srq, &request, &bad), 0);
}

void try_srq(const Tour& tour) {
  // Its padding too, which ibv_cmd_create_srq reads.
  ibv_srq_init_attr attr;
  memset(&attr, 0, sizeof attr);
  attr.attr = {kDepth, 1};
  ibv_srq* srq = made("srq", ibv_create_srq(tour.pd, &attr));
  if (!srq) return;
  ibv_srq_attr change{.max_wr = 4 * kDepth, .srq_limit = 1};
  done("resize_srq", ibv_modify_srq(srq, &change, IBV_SRQ_MAX_WR));
  post_to(tour, srq);
  CHECK_EQ(ibv_modify_srq(srq, &change, IBV_SRQ_LIMIT), 0);
  ibv_srq_attr now;
  if (done("query_srq", ibv_query_srq(srq, &now))) CHECK_EQ(now.srq_limit, 1);

  ibv_qp_init_attr_ex user = tour.qp_attributes(IBV_QPT_RC);
  user.srq = srq;
  ibv_qp* qp = ibv_create_qp_ex(tour.context, &user);
  CHECK(qp && tour.move_up(qp, IBV_QPT_RC) && tour.post_send(qp));
  CHECK_EQ(ibv_destroy_qp(qp), 0);
  CHECK_EQ(ibv_destroy_srq(srq), 0);
}

void try_tag_matching(const Tour& tour) {
  ibv_device_attr_ex device;
  CHECK_EQ(ibv_query_device_ex(tour.context, nullptr, &device), 0);
  if (device.tm_caps.max_num_tags == 0) return;
  ibv_cq_init_attr_ex extended{.cqe = 4 * kDepth};
  ibv_cq_ex* cq = ibv_create_cq_ex(tour.context, &extended);
  CHECK(cq);
  ibv_srq_init_attr_ex attr{.attr = {2 * kDepth, 1},
                            .comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD |
                                         IBV_SRQ_INIT_ATTR_CQ | IBV_SRQ_INIT_ATTR_TM,
                            .srq_type = IBV_SRQT_TM,
                            .pd = tour.pd,
                            .cq = ibv_cq_ex_to_cq(cq),
                            .tm_cap = {kDepth, kDepth}};
  ibv_srq* srq = made("tm_srq", ibv_create_srq_ex(tour.context, &attr));
  CHECK(srq);
  post_to(tour, srq);
  CHECK_EQ(ibv_destroy_srq(srq), 0);
  CHECK_EQ(ibv_destroy_cq(attr.cq), 0);
}

void try_multicast(ibv_qp* qp) {
  constexpr uint16_t kLid = 0xc001;
  const ibv_gid group{{0xff, 0x0e}};
  if (done("multicast", ibv_attach_mcast(qp, &group, kLid)))
    CHECK_EQ(ibv_detach_mcast(qp, &group, kLid), 0);
}

void try_flow(const Tour& tour, ibv_qp* qp) {
  ibv_flow_attr sniffer{.type = IBV_FLOW_ATTR_SNIFFER, .size = sizeof sniffer, .port = kPort};
  if (ibv_flow* flow = made("flow", ibv_create_flow(qp, &sniffer)))
    CHECK_EQ(ibv_destroy_flow(flow), 0);

  ibv_counters_init_attr no_attributes{};
  ibv_counters* counters = made("counters", ibv_create_counters(tour.context, &no_attributes));
  if (!counters) return;
  ibv_counter_attach_attr packets{.counter_desc = IBV_COUNTER_PACKETS};
  CHECK_EQ(ibv_attach_counters_point_flow(counters, &packets, nullptr), 0);
  struct [[gnu::packed, gnu::aligned(8)]] {
    ibv_flow_attr attr;
    ibv_flow_spec_eth ethernet;
    ibv_flow_spec_counter_action count;
  }
  rule;
  memset(&rule, 0, sizeof rule);
  rule.attr.size = sizeof rule.attr + sizeof rule.ethernet + sizeof rule.count;
  rule.attr.num_of_specs = 2;
  rule.attr.port = kPort;
  rule.ethernet.type = IBV_FLOW_SPEC_ETH;
  rule.ethernet.size = sizeof rule.ethernet;
  rule.count.type = IBV_FLOW_SPEC_ACTION_COUNT;
  rule.count.size = sizeof rule.count;
  rule.count.counters = counters;
  ibv_flow* flow = ibv_create_flow(qp, &rule.attr);
  CHECK(flow);
  uint64_t count;
  CHECK_EQ(ibv_read_counters(counters, &count, 1, 0), 0);
  CHECK_EQ(count, 0);
  CHECK_EQ(ibv_destroy_flow(flow), 0);
  CHECK_EQ(ibv_destroy_counters(counters), 0);
}

// A type counts once a QP of it has reached RTS, and has taken a receive and a send.
void try_qp(const Tour& tour, ibv_qp_type type, const char* name) {
  ibv_qp_init_attr_ex attr = tour.qp_attributes(type);
  ibv_qp* qp = ibv_create_qp_ex(tour.context, &attr);
  if (!qp) return;
  CHECK(tour.move_up(qp, type) && tour.post_receive(qp) && tour.post_send(qp));
  puts(name);
  ibv_qp_attr now;
  ibv_qp_init_attr as_made;
  if (done("query_qp", ibv_query_qp(qp, &now, IBV_QP_STATE | IBV_QP_CAP, &as_made)))
    CHECK_EQ(now.qp_state, IBV_QPS_RTS);
  if (type == IBV_QPT_UD) try_multicast(qp);
  if (type == IBV_QPT_RAW_PACKET) {
    ibv_qp_rate_limit_attr rate{.rate_limit = 1000};
    done("rate_limit", ibv_modify_qp_rate_limit(qp, &rate));
    try_flow(tour, qp);
  }
  ibv_qp_attr failed{.qp_state = IBV_QPS_ERR};
  CHECK_EQ(ibv_modify_qp(qp, &failed, IBV_QP_STATE), 0);
  CHECK_EQ(ibv_destroy_qp(qp), 0);
}

void try_extended_qp(const Tour& tour) {
  ibv_qp_init_attr_ex attr = tour.qp_attributes(IBV_QPT_RC);
  attr.comp_mask |= IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;
  attr.send_ops_flags = IBV_QP_EX_WITH_SEND;
  ibv_qp* qp = ibv_create_qp_ex(tour.context, &attr);
  if (!qp) return;
  if (ibv_qp_ex* builder = made("qp_ex", ibv_qp_to_qp_ex(qp))) {
    CHECK(tour.move_up(qp, IBV_QPT_RC));
    const ibv_sge sge = tour.entry();
    ibv_wr_start(builder);
    builder->wr_id = 1;
    builder->wr_flags = IBV_SEND_SIGNALED;
    ibv_wr_send(builder);
    ibv_wr_set_sge(builder, sge.lkey, sge.addr, sge.length);
    CHECK_EQ(ibv_wr_complete(builder), 0);
  }
  CHECK_EQ(ibv_destroy_qp(qp), 0);
}

void try_xrc(const Tour& tour) {
  ibv_xrcd_init_attr domain{IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS, -1, O_CREAT};
  ibv_xrcd* xrcd = made("xrc", ibv_open_xrcd(tour.context, &domain));
  if (!xrcd) return;
  ibv_srq_init_attr_ex shared{.attr = {kDepth, 1},
                              .comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD |
                                           IBV_SRQ_INIT_ATTR_CQ | IBV_SRQ_INIT_ATTR_XRCD,
                              .srq_type = IBV_SRQT_XRC,
                              .pd = tour.pd,
                              .xrcd = xrcd,
                              .cq = tour.cq};
  ibv_srq* srq = ibv_create_srq_ex(tour.context, &shared);
  CHECK(srq);
  post_to(tour, srq);

  ibv_qp_init_attr_ex target{
      .qp_type = IBV_QPT_XRC_RECV, .comp_mask = IBV_QP_INIT_ATTR_XRCD, .xrcd = xrcd};
  ibv_qp* receiver = ibv_create_qp_ex(tour.context, &target);
  CHECK(receiver && tour.move_up(receiver, IBV_QPT_XRC_RECV, IBV_QPS_RTR));
  ibv_qp_open_attr again{IBV_QP_OPEN_ATTR_NUM | IBV_QP_OPEN_ATTR_XRCD | IBV_QP_OPEN_ATTR_TYPE,
                         receiver->qp_num, xrcd, nullptr, IBV_QPT_XRC_RECV};
  // mlx5 cannot destroy such a QP: see provider_bugs.cpp.
  if (!mlx5dv_is_supported(tour.context->device)) {
    if (ibv_qp* opened = made("open_qp", ibv_open_qp(tour.context, &again)))
      CHECK_EQ(ibv_destroy_qp(opened), 0);
  }

  ibv_qp_init_attr_ex source = tour.qp_attributes(IBV_QPT_XRC_SEND);
  source.recv_cq = nullptr;
  source.cap.max_recv_wr = source.cap.max_recv_sge = 0;
  ibv_qp* sender = ibv_create_qp_ex(tour.context, &source);
  CHECK(sender && tour.move_up(sender, IBV_QPT_XRC_SEND) && tour.post_send(sender));

  CHECK_EQ(ibv_destroy_qp(sender), 0);
  CHECK_EQ(ibv_destroy_qp(receiver), 0);
  CHECK_EQ(ibv_destroy_srq(srq), 0);
  CHECK_EQ(ibv_close_xrcd(xrcd), 0);
}

}  // namespace

void try_receive_side_scaling(const Tour& tour, ibv_pd* pd, ibv_cq* cq) {
  ibv_wq_init_attr queue{.wq_type = IBV_WQT_RQ, .max_wr = kDepth, .max_sge = 1, .pd = pd, .cq = cq};
  ibv_wq* wq = made("wq", ibv_create_wq(tour.context, &queue));
  if (!wq) return;
  ibv_rwq_ind_table_init_attr one_queue{.ind_tbl = &wq};
  ibv_rwq_ind_table* table = ibv_create_rwq_ind_table(tour.context, &one_queue);
  CHECK(table);
  uint8_t key[40] = {};
  ibv_qp_init_attr_ex attr{
      .qp_type = IBV_QPT_RAW_PACKET,
      .comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_IND_TABLE | IBV_QP_INIT_ATTR_RX_HASH,
      .pd = pd,
      .rwq_ind_tbl = table,
      .rx_hash_conf = {IBV_RX_HASH_FUNC_TOEPLITZ, sizeof key, key,
                       IBV_RX_HASH_SRC_IPV4 | IBV_RX_HASH_DST_IPV4}};
  ibv_qp* qp = made("rss", ibv_create_qp_ex(tour.context, &attr));
  ibv_wq_attr ready{.attr_mask = IBV_WQ_ATTR_STATE, .wq_state = IBV_WQS_RDY};
  if (done("modify_wq", ibv_modify_wq(wq, &ready))) {
    ibv_sge sge = tour.entry();
    ibv_recv_wr request{.sg_list = &sge, .num_sge = 1}, *bad = nullptr;
    CHECK_EQ(ibv_post_wq_recv(wq, &request, &bad), 0);
  }
  if (qp) CHECK_EQ(ibv_destroy_qp(qp), 0);
  CHECK_EQ(ibv_destroy_rwq_ind_table(table), 0);
  CHECK_EQ(ibv_destroy_wq(wq), 0);
}

void try_queues(const Tour& tour) {
  try_cq(tour);
  try_extended_cq(tour);
  try_qp(tour, IBV_QPT_RC, "rc");
  try_qp(tour, IBV_QPT_UC, "uc");
  try_qp(tour, IBV_QPT_UD, "ud");
  try_qp(tour, IBV_QPT_RAW_PACKET, "raw");
  try_extended_qp(tour);
  try_srq(tour);
  try_tag_matching(tour);
  try_xrc(tour);
  try_receive_side_scaling(tour, tour.pd, tour.cq);
}

}  // namespace providers
