// From drivers/infiniband/core/uverbs_cmd.c and uverbs_std_types_*.c.
#include <infiniband/verbs.h>
#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/ib_user_verbs.h>

#include "tests/abi-model/newer_core.h"
#include "tests/abi-model/rules.h"

namespace abi_test {
namespace {

constexpr const char* kRoute = "dgid flow_label sgid_index hop_limit traffic_class";
constexpr const char* kPath = "dlid sl src_path_bits static_rate is_global port_num";

Program modify_qp(uint32_t mask, uint8_t type = IBV_QPT_RC, uint8_t is_global = 0) {
  const ib_uverbs_modify_qp request{
      .dest = {.is_global = is_global}, .alt_dest = {.is_global = is_global}, .attr_mask = mask};
  return legacy(IB_USER_VERBS_CMD_MODIFY_QP, request).knowing(ObjectKind::Qp, {.qp_type = type});
}

void add_modify_qp(Rules& rules) {
  const std::pair<uint32_t, std::string> selections[] = {
      {IBV_QP_STATE, "qp_state"},
      {IBV_QP_CUR_STATE, "cur_qp_state"},
      {IBV_QP_EN_SQD_ASYNC_NOTIFY, "en_sqd_async_notify"},
      {IBV_QP_ACCESS_FLAGS, "qp_access_flags"},
      {IBV_QP_PKEY_INDEX, "pkey_index"},
      {IBV_QP_PORT, "port_num"},
      {IBV_QP_QKEY, "qkey"},
      {IBV_QP_AV, under("dest", kPath)},
      {IBV_QP_PATH_MTU, "path_mtu"},
      {IBV_QP_TIMEOUT, "timeout"},
      {IBV_QP_RETRY_CNT, "retry_cnt"},
      {IBV_QP_RNR_RETRY, "rnr_retry"},
      {IBV_QP_RQ_PSN, "rq_psn"},
      {IBV_QP_MAX_QP_RD_ATOMIC, "max_rd_atomic"},
      {IBV_QP_ALT_PATH, under("alt_dest", kPath) + "alt_pkey_index alt_port_num alt_timeout"},
      {IBV_QP_MIN_RNR_TIMER, "min_rnr_timer"},
      {IBV_QP_SQ_PSN, "sq_psn"},
      {IBV_QP_MAX_DEST_RD_ATOMIC, "max_dest_rd_atomic"},
      {IBV_QP_PATH_MIG_STATE, "path_mig_state"},
      {IBV_QP_CAP, ""},
      {IBV_QP_DEST_QPN, "dest_qp_num"}};
  for (const auto& [bit, fields] : selections) {
    rules.push_back(
        {"MODIFY_QP, mask " + std::to_string(bit), modify_qp(0), modify_qp(bit), fields});
  }
  rules.push_back({"MODIFY_QP, a global path", modify_qp(IBV_QP_AV),
                   modify_qp(IBV_QP_AV, IBV_QPT_RC, 1), under("dest", kRoute)});
  rules.push_back({"MODIFY_QP, a global alternate path", modify_qp(IBV_QP_ALT_PATH),
                   modify_qp(IBV_QP_ALT_PATH, IBV_QPT_RC, 1), under("alt_dest", kRoute)});

  constexpr uint32_t kAll = (IBV_QP_DEST_QPN << 1) - 1;
  rules.push_back({"MODIFY_QP, an XRC initiator", modify_qp(kAll, IBV_QPT_XRC_SEND),
                   modify_qp(kAll), "max_dest_rd_atomic min_rnr_timer"});
  rules.push_back({"MODIFY_QP, an XRC target", modify_qp(kAll, IBV_QPT_XRC_RECV), modify_qp(kAll),
                   "max_rd_atomic retry_cnt rnr_retry"});
  rules.push_back({"MODIFY_QP, a QP never seen counts as RC", modify_qp(kAll),
                   legacy(IB_USER_VERBS_CMD_MODIFY_QP, ib_uverbs_modify_qp{.attr_mask = kAll}),
                   ""});

  const auto ex = [](uint32_t mask) {
    return extended(IB_USER_VERBS_EX_CMD_MODIFY_QP,
                    ib_uverbs_ex_modify_qp{.base = {.attr_mask = mask}});
  };
  rules.push_back({"MODIFY_QP, a rate limit", ex(0), ex(IBV_QP_RATE_LIMIT), "rate_limit"});
}

Program ex_create_qp(const ib_uverbs_ex_create_qp& request) {
  return extended(IB_USER_VERBS_EX_CMD_CREATE_QP, request);
}

void add_create_qp(Rules& rules) {
  for (const bool is_extended : {false, true}) {
    const auto create = [&](uint8_t type, uint8_t is_srq) {
      if (is_extended) return ex_create_qp({.qp_type = type, .is_srq = is_srq});
      return legacy(IB_USER_VERBS_CMD_CREATE_QP,
                    ib_uverbs_create_qp{.qp_type = type, .is_srq = is_srq});
    };
    const std::string name = is_extended ? "EX_CREATE_QP" : "CREATE_QP";
    rules.push_back(
        {name + ", an SRQ", create(IBV_QPT_RC, 0), create(IBV_QPT_RC, 1), "srq_handle"});
    rules.push_back({name + ", an XRC initiator", create(IBV_QPT_XRC_SEND, 1),
                     create(IBV_QPT_RC, 1),
                     "recv_cq_handle srq_handle is_srq max_recv_wr max_recv_sge"});
    rules.push_back({name + ", an XRC target", create(IBV_QPT_XRC_RECV, 1), create(IBV_QPT_RC, 1),
                     "send_cq_handle recv_cq_handle srq_handle is_srq"});
  }

  constexpr uint32_t kTable = IB_UVERBS_CREATE_QP_MASK_IND_TABLE;
  const Program plain = ex_create_qp({.qp_type = IBV_QPT_RAW_PACKET});
  const Program indirect = ex_create_qp({.qp_type = IBV_QPT_RAW_PACKET, .comp_mask = kTable});
  rules.push_back({"EX_CREATE_QP, a table", plain, indirect, "rwq_ind_tbl_handle",
                   "send_cq_handle recv_cq_handle"});
  rules.push_back(
      {"EX_CREATE_QP, a table and a send queue", indirect,
       ex_create_qp({.max_send_wr = 1, .qp_type = IBV_QPT_RAW_PACKET, .comp_mask = kTable}),
       "send_cq_handle"});
  rules.push_back({"EX_CREATE_QP, a table wants zeros even of an XRC initiator",
                   ex_create_qp({.qp_type = IBV_QPT_XRC_SEND}),
                   ex_create_qp({.qp_type = IBV_QPT_XRC_SEND, .comp_mask = kTable}),
                   "rwq_ind_tbl_handle max_recv_wr max_recv_sge is_srq", "send_cq_handle"});
  rules.push_back({"EX_CREATE_QP, a source QP number", plain,
                   ex_create_qp({.qp_type = IBV_QPT_UD, .create_flags = IBV_QP_CREATE_SOURCE_QPN}),
                   "source_qpn"});
}

Program post_send(uint32_t opcode, uint8_t type = IBV_QPT_RC, uint32_t num_sge = 0) {
  const ib_uverbs_post_send request{
      .wr_count = 1, .sge_count = 1, .wqe_size = sizeof(ib_uverbs_send_wr)};
  return legacy(IB_USER_VERBS_CMD_POST_SEND,
                Blob(request) + ib_uverbs_send_wr{.num_sge = num_sge, .opcode = opcode} +
                    ib_uverbs_sge{})
      .knowing(ObjectKind::Qp, {.qp_type = type});
}

void add_post(Rules& rules) {
  const std::pair<uint32_t, const char*> opcodes[] = {
      {IBV_WR_SEND_WITH_IMM, "ex.imm_data"},
      {IBV_WR_SEND_WITH_INV, "ex.invalidate_rkey"},
      {IBV_WR_RDMA_WRITE, "wr.rdma.remote_addr wr.rdma.rkey"},
      {IBV_WR_RDMA_READ, "wr.rdma.remote_addr wr.rdma.rkey"},
      {IBV_WR_RDMA_WRITE_WITH_IMM, "ex.imm_data wr.rdma.remote_addr wr.rdma.rkey"},
      {IBV_WR_ATOMIC_FETCH_AND_ADD, "wr.atomic.remote_addr wr.atomic.compare_add wr.atomic.rkey"},
      {IBV_WR_ATOMIC_CMP_AND_SWP,
       "wr.atomic.remote_addr wr.atomic.compare_add wr.atomic.swap wr.atomic.rkey"}};
  const Program send = post_send(IBV_WR_SEND);
  for (const auto& [opcode, fields] : opcodes) {
    rules.push_back({"POST_SEND, opcode " + std::to_string(opcode), send, post_send(opcode),
                     under("send_wr", fields)});
  }
  rules.push_back({"POST_SEND, a datagram", send, post_send(IBV_WR_SEND, IBV_QPT_UD),
                   under("send_wr.wr.ud", "ah remote_qpn remote_qkey")});
  const std::string sge = under("sge", "addr length lkey");
  rules.push_back({"POST_SEND, an SGE", send, post_send(IBV_WR_SEND, IBV_QPT_RC, 1), sge});
  const auto on_hfi1 = [](uint32_t length) {
    constexpr Address kEntry =
        kRequest + 8 + sizeof(ib_uverbs_post_send) + sizeof(ib_uverbs_send_wr);
    return post_send(IBV_WR_SEND, IBV_QPT_RC, 1)
        .on(Driver::Hfi1)
        .storing(kEntry, ib_uverbs_sge{.length = length});
  };
  rules.push_back({"POST_SEND, an empty SGE on hfi1", on_hfi1(0), on_hfi1(1), "sge.addr sge.lkey"});

  for (const uint32_t opcode : {IB_USER_VERBS_CMD_POST_RECV, IB_USER_VERBS_CMD_POST_SRQ_RECV}) {
    const auto post = [&](uint32_t num_sge) {
      const ib_uverbs_post_recv request{
          .wr_count = 1, .sge_count = 1, .wqe_size = sizeof(ib_uverbs_recv_wr)};
      return legacy(opcode,
                    Blob(request) + ib_uverbs_recv_wr{.num_sge = num_sge} + ib_uverbs_sge{});
    };
    rules.push_back({"a receive with an SGE", post(0), post(1), sge});
  }
}

Program create_flow(uint32_t type, uint16_t size, uint8_t count = 1) {
  ib_uverbs_flow_attr attr{.size = size, .num_of_specs = count};
  return extended(IB_USER_VERBS_EX_CMD_CREATE_FLOW,
                  zeros(8) + attr + Blob(ib_uverbs_flow_spec_hdr{type, size}).sized(size));
}

void add_flows(Rules& rules) {
  const auto filter = [](const char* fields) {
    return under("val", fields) + under("mask", fields);
  };
  const auto add = [&](uint32_t type, uint16_t size, std::string fields) {
    if (fields.ends_with(' ')) fields.pop_back();
    rules.push_back({"CREATE_FLOW, spec " + std::to_string(type), create_flow(type, size, 0),
                     create_flow(type, size),
                     under("flow_attr.flow_specs",
                           "type size reserved" + (fields.empty() ? "" : " " + fields))});
  };
  const std::string eth = filter("dst_mac src_mac ether_type vlan_tag");
  add(IBV_FLOW_SPEC_ETH, sizeof(ib_uverbs_flow_spec_eth), eth);
  add(IBV_FLOW_SPEC_ETH | IBV_FLOW_SPEC_INNER, sizeof(ib_uverbs_flow_spec_eth), eth);
  add(IBV_FLOW_SPEC_ETH, sizeof(ib_uverbs_flow_spec_eth) + 8, eth + "mask.tail");
  add(IBV_FLOW_SPEC_IPV4, sizeof(ib_uverbs_flow_spec_ipv4),
      filter("src_ip dst_ip proto tos ttl flags"));
  add(IBV_FLOW_SPEC_IPV4, 24, filter("src_ip dst_ip"));
  add(IBV_FLOW_SPEC_IPV6, sizeof(ib_uverbs_flow_spec_ipv6),
      filter("src_ip dst_ip flow_label next_hdr traffic_class hop_limit") + "mask.reserved");
  add(IBV_FLOW_SPEC_TCP, sizeof(ib_uverbs_flow_spec_tcp_udp), filter("dst_port src_port"));
  add(IBV_FLOW_SPEC_UDP, sizeof(ib_uverbs_flow_spec_tcp_udp), filter("dst_port src_port"));
  add(IBV_FLOW_SPEC_VXLAN_TUNNEL, sizeof(ib_uverbs_flow_spec_tunnel), filter("tunnel_id"));
  add(IBV_FLOW_SPEC_ESP, sizeof(ib_uverbs_flow_spec_esp), filter("spi seq"));
  add(IBV_FLOW_SPEC_GRE, sizeof(ib_uverbs_flow_spec_gre), filter("c_ks_res0_ver protocol key"));
  add(IBV_FLOW_SPEC_MPLS, sizeof(ib_uverbs_flow_spec_mpls), filter("label"));
  add(IBV_FLOW_SPEC_ACTION_TAG, sizeof(ib_uverbs_flow_spec_action_tag), "tag_id");
  add(IBV_FLOW_SPEC_ACTION_DROP, sizeof(ib_uverbs_flow_spec_action_drop), "");
  add(IBV_FLOW_SPEC_ACTION_HANDLE, sizeof(ib_uverbs_flow_spec_action_handle), "handle");
  add(IBV_FLOW_SPEC_ACTION_COUNT, sizeof(ib_uverbs_flow_spec_action_count), "handle");
  add(0x77, 16, "flow_spec_data");
}

void add_memory(Rules& rules) {
  const auto rereg = [](uint32_t flags) {
    return legacy(IB_USER_VERBS_CMD_REREG_MR, ib_uverbs_rereg_mr{.flags = flags});
  };
  rules.push_back({"REREG_MR, translation", rereg(0), rereg(IBV_REREG_MR_CHANGE_TRANSLATION),
                   "start length hca_va"});
  rules.push_back({"REREG_MR, PD", rereg(0), rereg(IBV_REREG_MR_CHANGE_PD), "pd_handle"});
  rules.push_back(
      {"REREG_MR, access", rereg(0), rereg(IBV_REREG_MR_CHANGE_ACCESS), "access_flags"});

  rules.push_back({"REREG_MR, irdma's length", rereg(IBV_REREG_MR_CHANGE_PD),
                   rereg(IBV_REREG_MR_CHANGE_PD).on(Driver::Irdma), "length"});

  const auto open_xrcd = [](uint32_t fd) {
    return legacy(IB_USER_VERBS_CMD_OPEN_XRCD, ib_uverbs_open_xrcd{.fd = fd});
  };
  rules.push_back({"OPEN_XRCD, a file", open_xrcd(-1), open_xrcd(5), "oflags"});

  const auto create_ah = [](uint8_t is_global) {
    return legacy(IB_USER_VERBS_CMD_CREATE_AH,
                  ib_uverbs_create_ah{.attr = {.is_global = is_global}});
  };
  rules.push_back({"CREATE_AH, global", create_ah(0), create_ah(1), under("attr.grh", kRoute)});
}

void add_queues(Rules& rules) {
  const auto xsrq = [](uint32_t type) {
    return legacy(IB_USER_VERBS_CMD_CREATE_XSRQ, ib_uverbs_create_xsrq{.srq_type = type});
  };
  const Program basic = xsrq(IBV_SRQT_BASIC);
  rules.push_back({"CREATE_XSRQ, XRC", basic, xsrq(IBV_SRQT_XRC), "xrcd_handle cq_handle"});
  rules.push_back({"CREATE_XSRQ, tags", basic, xsrq(IBV_SRQT_TM), "max_num_tags cq_handle"});

  // The type comes last, after the attribute that depends on it.
  const auto srq = [](uint64_t type) {
    return method(
        UVERBS_OBJECT_SRQ, UVERBS_METHOD_SRQ_CREATE,
        {in(UVERBS_ATTR_CREATE_SRQ_MAX_NUM_TAGS, 1), in(UVERBS_ATTR_CREATE_SRQ_TYPE, type)});
  };
  rules.push_back({"SRQ_CREATE, tags", srq(IBV_SRQT_BASIC), srq(IBV_SRQT_TM), "max_num_tags"});

  const auto modify_srq = [](uint32_t mask) {
    return legacy(IB_USER_VERBS_CMD_MODIFY_SRQ, ib_uverbs_modify_srq{.attr_mask = mask});
  };
  rules.push_back({"MODIFY_SRQ, size", modify_srq(0), modify_srq(IBV_SRQ_MAX_WR), "max_wr"});
  rules.push_back({"MODIFY_SRQ, limit", modify_srq(0), modify_srq(IBV_SRQ_LIMIT), "srq_limit"});

  const auto modify_on = [&](Driver driver, uint32_t mask) { return modify_srq(mask).on(driver); };
  rules.push_back({"MODIFY_SRQ, cxgb4's limit", modify_on(Driver::Cxgb4, IBV_SRQ_LIMIT),
                   modify_srq(IBV_SRQ_LIMIT), "srq_limit"});
  rules.push_back(
      {"MODIFY_SRQ, ocrdma's limit", modify_srq(0), modify_on(Driver::Ocrdma, 0), "srq_limit"});
  rules.push_back({"MODIFY_SRQ, ocrdma refuses a size", modify_srq(IBV_SRQ_MAX_WR),
                   modify_on(Driver::Ocrdma, IBV_SRQ_MAX_WR), ""});

  const auto limited = [](Driver driver) {
    return method(UVERBS_OBJECT_SRQ, UVERBS_METHOD_SRQ_CREATE,
                  {in(UVERBS_ATTR_CREATE_SRQ_LIMIT, 1)}, driver);
  };
  for (const Driver driver :
       {Driver::Cxgb4, Driver::Hns, Driver::Irdma, Driver::Mthca, Driver::Qedr}) {
    rules.push_back({"CREATE_XSRQ, limit", xsrq(IBV_SRQT_BASIC).on(driver), basic, "srq_limit"});
    rules.push_back({"SRQ_CREATE, limit", limited(driver), limited(Driver::Siw), "limit"});
  }

  const auto buffer = [](newer::BufferType type) {
    return method(UVERBS_OBJECT_CQ, UVERBS_METHOD_CQ_CREATE,
                  {in(newer::kCqBuffer, newer::BufferDescriptor{type})});
  };
  rules.push_back({"a buffer in a dma-buf", buffer(newer::kAtAddress), buffer(newer::kInDmaBuf),
                   "buf_umem.fd"});

  const auto wq = [](uint32_t mask) {
    return extended(IB_USER_VERBS_EX_CMD_MODIFY_WQ, ib_uverbs_ex_modify_wq{.attr_mask = mask});
  };
  rules.push_back({"MODIFY_WQ, state", wq(0), wq(IBV_WQ_ATTR_STATE), "wq_state"});
  rules.push_back({"MODIFY_WQ, current state", wq(0), wq(IBV_WQ_ATTR_CURR_STATE), "curr_wq_state"});
  rules.push_back({"MODIFY_WQ, flags", wq(0), wq(IBV_WQ_ATTR_FLAGS), "flags flags_mask"});
}

}  // namespace

RULES(uverbs) {
  rules.push_back({"out_words counts only where there is a response",
                   legacy(IB_USER_VERBS_CMD_DEALLOC_PD, ib_uverbs_dealloc_pd{}),
                   legacy(IB_USER_VERBS_CMD_ALLOC_PD, ib_uverbs_alloc_pd{}),
                   "hdr.out_words response", "pd_handle"});
  add_modify_qp(rules);
  add_create_qp(rules);
  add_post(rules);
  add_flows(rules);
  add_memory(rules);
  add_queues(rules);
}

}  // namespace abi_test
