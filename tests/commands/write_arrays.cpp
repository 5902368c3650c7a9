// The commands that end in counted arrays: the three POSTs and CREATE_FLOW (uverbs_cmd.c).
#include <infiniband/verbs.h>

#include "tests/commands/sweep.h"
#include "tests/support/verbs.h"

using namespace commands;

namespace {

// Two requests at a stride wider than their struct. They take two of the three entries.
template <class WorkRequest>
struct Post {
  Post() {
    for (auto& slot : slots) slot.wr.num_sge = 1;
  }

  Fields common(const char* handle_name, const char* array_name) const {
    Fields used = Fields(handle_name, handle) + MEMBERS(*this, wr_count, sge_count, wqe_size, tail);
    for (int i = 0; i < 2; ++i) {
      used = used + MEMBERS(slots[i].wr, num_sge).under(array_name) +
             MEMBERS(sges[i], addr, length, lkey).under("sge");
    }
    return used;
  }

  uint64_t response = 0;
  uint32_t handle = kUnseen, wr_count = 2, sge_count = 3, wqe_size = sizeof(WorkRequest) + 8;
  struct {
    WorkRequest wr;
    uint64_t beyond_the_struct;
  } slots[2] = {};
  ib_uverbs_sge sges[3] = {};
  uint64_t tail = 0;
};

using SendFields = Fields (*)(const ib_uverbs_send_wr&);

void sweep_send(uint32_t opcode, SendFields by_opcode, const ibv_qp* qp = nullptr) {
  Post<ib_uverbs_send_wr> r;
  Fields used = r.common("qp_handle", "send_wr");
  for (auto& slot : r.slots) {
    slot.wr.opcode = opcode;
    slot.wr.wr.ud.ah = kUnseen;
    used = used + (MEMBERS(slot.wr, opcode, send_flags) + by_opcode(slot.wr)).under("send_wr");
  }
  Write write = {IB_USER_VERBS_CMD_POST_SEND, r, 4, used};
  if (qp != nullptr) {
    r.handle = qp->handle;
    write.fd = qp->context->cmd_fd;
  }
  sweep(write);
}

Fields nothing(const ib_uverbs_send_wr&) {
  return {};
}

Fields immediate(const ib_uverbs_send_wr& w) {
  return MEMBERS(w, ex.imm_data);
}

Fields remote(const ib_uverbs_send_wr& w) {
  return MEMBERS(w, wr.rdma.remote_addr, wr.rdma.rkey);
}

Fields datagram(const ib_uverbs_send_wr& w) {
  return MEMBERS(w, wr.ud.ah, wr.ud.remote_qpn, wr.ud.remote_qkey);
}

// For a fetch and add, rxe copies `swap` but never sends it (init_req_packet).
Fields atomic(const ib_uverbs_send_wr& w) {
  return MEMBERS(w, wr.atomic.remote_addr, wr.atomic.compare_add, wr.atomic.rkey);
}

}  // namespace

SCENARIO(write, POST_SEND, sends) {
  sweep_send(IB_UVERBS_WR_SEND, nothing);
  sweep_send(IB_UVERBS_WR_SEND_WITH_IMM, immediate);
  sweep_send(IB_UVERBS_WR_SEND_WITH_INV, [](auto& w) { return MEMBERS(w, ex.invalidate_rkey); });
}

SCENARIO(write, POST_SEND, rdma) {
  sweep_send(IB_UVERBS_WR_RDMA_WRITE, remote);
  sweep_send(IB_UVERBS_WR_RDMA_READ, remote);
  sweep_send(IB_UVERBS_WR_RDMA_WRITE_WITH_IMM, [](auto& w) { return remote(w) + immediate(w); });
  sweep_send(IB_UVERBS_WR_ATOMIC_FETCH_AND_ADD, atomic);
  sweep_send(IB_UVERBS_WR_ATOMIC_CMP_AND_SWP,
             [](auto& w) { return atomic(w) + MEMBERS(w, wr.atomic.swap); });
}

SCENARIO(write, POST_SEND, by_qp_type) {
  Verbs verbs;
  sweep_send(IB_UVERBS_WR_SEND, datagram, verbs.create_qp(IBV_QPT_UD));
  sweep_send(
      IB_UVERBS_WR_SEND_WITH_IMM, [](auto& w) { return datagram(w) + immediate(w); },
      verbs.create_qp(IBV_QPT_UD));
  sweep_send(IB_UVERBS_WR_SEND, nothing, verbs.create_qp(IBV_QPT_RC));
}

SCENARIO(write, POST_SEND, handle_reused_for_another_type) {
  Verbs verbs;
  ibv_qp* first = verbs.create_qp(IBV_QPT_UD);
  const uint32_t handle = first->handle;
  verbs.destroy(first);
  const ibv_qp* second = verbs.create_qp(IBV_QPT_RC);
  CHECK_EQ(second->handle, handle);
  sweep_send(IB_UVERBS_WR_SEND, nothing, second);
}

SCENARIO(write, POST_RECV, plain) {
  Post<ib_uverbs_recv_wr> r;
  sweep({IB_USER_VERBS_CMD_POST_RECV, r, 4, r.common("qp_handle", "recv_wr")});
}

SCENARIO(write, POST_SRQ_RECV, plain) {
  Post<ib_uverbs_recv_wr> r;
  sweep({IB_USER_VERBS_CMD_POST_SRQ_RECV, r, 4, r.common("srq_handle", "recv")});
}

namespace {

struct SpecHeader {
  uint32_t type;
  uint16_t size, reserved;
};

template <class Filter>
struct Filters {
  Filter val, mask;
};

// A rule whose second spec is the one under test, so that the first must be stepped over.
template <class Payload>
struct Flow {
  explicit Flow(uint32_t type) : header{type, sizeof header + sizeof payload, 0} {}

  void sweep_with(const Fields& in_payload) {
    const size_t size = offsetof(Flow, payload) + sizeof payload;
    Fields used = MEMBERS(*this, comp_mask, qp_handle) +
                  MEMBERS(flow_attr, type, size, priority, num_of_specs, reserved, port, flags)
                      .under("flow_attr") +
                  MEMBERS(drop, type, size, reserved).under("flow_attr.flow_specs") +
                  MEMBERS(header, type, size, reserved).under("flow_attr.flow_specs") +
                  in_payload.under("flow_attr.flow_specs");
    sweep({kExtended | IB_USER_VERBS_EX_CMD_CREATE_FLOW, {this, size}, 8, used});
  }

  uint32_t comp_mask = 0, qp_handle = kUnseen;
  struct {
    uint32_t type;
    uint16_t size, priority;
    uint8_t num_of_specs, reserved[2], port;
    uint32_t flags;
  } flow_attr = {.size = 2 * sizeof(SpecHeader) + sizeof(Payload), .num_of_specs = 2, .port = 1};
  SpecHeader drop = {IBV_FLOW_SPEC_ACTION_DROP, sizeof(SpecHeader), 0};
  SpecHeader header;
  Payload payload = {};
};

#define SWEEP_FILTER(type, Filter, ...)                                     \
  do {                                                                      \
    Flow<Filters<Filter>> flow(type);                                       \
    flow.sweep_with(MEMBERS(flow.payload.val, __VA_ARGS__).under("val") +   \
                    MEMBERS(flow.payload.mask, __VA_ARGS__).under("mask")); \
  } while (false)

}  // namespace

SCENARIO(write, CREATE_FLOW, filters) {
  SWEEP_FILTER(IBV_FLOW_SPEC_ETH, ib_uverbs_flow_eth_filter, dst_mac, src_mac, ether_type,
               vlan_tag);
  SWEEP_FILTER(IBV_FLOW_SPEC_IPV4, ib_uverbs_flow_ipv4_filter, src_ip, dst_ip, proto, tos, ttl,
               flags);
  SWEEP_FILTER(IBV_FLOW_SPEC_TCP, ib_uverbs_flow_tcp_udp_filter, dst_port, src_port);
  SWEEP_FILTER(IBV_FLOW_SPEC_UDP | IBV_FLOW_SPEC_INNER, ib_uverbs_flow_tcp_udp_filter, dst_port,
               src_port);
  SWEEP_FILTER(IBV_FLOW_SPEC_VXLAN_TUNNEL, ib_uverbs_flow_tunnel_filter, tunnel_id);
  SWEEP_FILTER(IBV_FLOW_SPEC_ESP, ib_uverbs_flow_spec_esp_filter, spi, seq);
  SWEEP_FILTER(IBV_FLOW_SPEC_GRE, ib_uverbs_flow_gre_filter, c_ks_res0_ver, protocol, key);
  SWEEP_FILTER(IBV_FLOW_SPEC_MPLS, ib_uverbs_flow_mpls_filter, label);
}

// The mask starts halfway, wherever the struct would have it.
SCENARIO(write, CREATE_FLOW, short_filter) {
  struct Addresses {
    uint32_t src_ip, dst_ip;
  };
  SWEEP_FILTER(IBV_FLOW_SPEC_IPV4, Addresses, src_ip, dst_ip);
}

// spec_filter_size wants the 40th byte zero in the mask only.
SCENARIO(write, CREATE_FLOW, ipv6) {
  Flow<Filters<ib_uverbs_flow_ipv6_filter>> flow(IBV_FLOW_SPEC_IPV6);
  const auto filter = [](const ib_uverbs_flow_ipv6_filter& f) {
    return MEMBERS(f, src_ip, dst_ip, flow_label, next_hdr, traffic_class, hop_limit);
  };
  flow.sweep_with((filter(flow.payload.val).under("val") + filter(flow.payload.mask).under("mask") +
                   MEMBERS(flow.payload, mask.reserved)));
}

SCENARIO(write, CREATE_FLOW, actions) {
  struct Action {
    uint32_t value, reserved1;
  };
  for (auto [type, name] : {std::pair{IBV_FLOW_SPEC_ACTION_TAG, "tag_id"},
                            {IBV_FLOW_SPEC_ACTION_HANDLE, "handle"},
                            {IBV_FLOW_SPEC_ACTION_COUNT, "handle"}}) {
    Flow<Action> flow(type);
    flow.sweep_with(Fields(name, flow.payload.value));
  }
}

// This kernel refuses it, but a newer one may not, so it is checked whole.
SCENARIO(write, CREATE_FLOW, unknown_spec) {
  Flow<uint64_t> flow(0x7f);
  flow.sweep_with(Fields("flow_spec_data", flow.payload));
}

SCENARIO(write, DESTROY_FLOW, plain) {
  ib_uverbs_destroy_flow r = {.flow_handle = kUnseen};
  sweep({kExtended | IB_USER_VERBS_EX_CMD_DESTROY_FLOW, r, 0, MEMBERS(r, comp_mask, flow_handle)});
}
