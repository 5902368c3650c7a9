// Flows, whose specifications follow their attributes in memory.
#include "tests/library/sweep.h"

using namespace support;

namespace {

template <typename Spec>
struct Flow {
  ibv_flow_attr attr;
  ibv_flow_spec_action_drop first;
  Spec second;
};

// The specification is the last of two. `inputs` gives what it adds to the type.
template <typename Spec, typename Inputs>
void sweep_spec(ibv_qp* qp, int type, const std::string& name, Inputs inputs) {
  Flow<Spec> flow = {{.num_of_specs = 2, .port = kPort},
                     {IBV_FLOW_SPEC_ACTION_DROP, sizeof flow.first},
                     {static_cast<ibv_flow_spec_type>(type), sizeof(Spec)}};
  std::vector<Input> all = inputs(&flow.second);
  all.push_back({flow.second.type, "spec->type", "Syscall param"});
  for (Input& input : all) {
    if (!input.expression.empty()) input.expression.replace(0, 6, "flow->specs[1]." + name + '.');
  }
  sweep({flow.second}, all, [&] { ibv_create_flow(qp, &flow.attr); });
}

}  // namespace

#define BOTH(member) ANY_REPORT(spec->val.member), ANY_REPORT(spec->mask.member)
#define SPEC(tag, type, ...)       \
  sweep_spec<ibv_flow_spec_##tag>( \
      qp, type, #tag, [](ibv_flow_spec_##tag* spec) { return std::vector<Input>{__VA_ARGS__}; })

CASE(flow_attributes) {
  Verbs verbs;
  ibv_qp* qp = verbs.create_qp(IBV_QPT_UD);
  Flow<ibv_flow_spec_action_tag> whole = {{.num_of_specs = 2, .port = kPort},
                                          {IBV_FLOW_SPEC_ACTION_DROP, sizeof whole.first},
                                          {IBV_FLOW_SPEC_ACTION_TAG, sizeof whole.second}};
  ibv_flow_attr* flow = &whole.attr;
  sweep({whole.attr, whole.second.size},
        {ANY_REPORT(flow->type),
         ANY_REPORT(flow->priority),
         ANY_REPORT(flow->num_of_specs),
         ANY_REPORT(flow->port),
         ANY_REPORT(flow->flags),
         {whole.first.size, "flow->specs[0].drop.size", "ibv_create_flow(flow.specs.drop.size)"},
         {whole.second.tag_id, "flow->specs[1].flow_tag.tag_id", "tag_id)"}},
        [&] { ibv_create_flow(qp, flow); });
  flow->num_of_specs = 1;
  sweep({whole.second}, {}, [&] { ibv_create_flow(qp, flow); });
}

// A case for each, since Valgrind would take two reports of one field at one place for the same.
#define SPEC_CASE(tag, type, ...)                 \
  CASE(flow_spec_##tag) {                         \
    Verbs verbs;                                  \
    ibv_qp* qp = verbs.create_qp(IBV_QPT_UD);     \
    SPEC(tag, IBV_FLOW_SPEC_##type, __VA_ARGS__); \
  }

SPEC_CASE(eth, ETH, BOTH(dst_mac), BOTH(src_mac), BOTH(ether_type), BOTH(vlan_tag))
SPEC_CASE(ipv4, IPV4 | IBV_FLOW_SPEC_INNER, BOTH(src_ip), BOTH(dst_ip))
SPEC_CASE(ipv4_ext, IPV4_EXT, ANY_REPORT(spec->size), BOTH(src_ip), BOTH(dst_ip), BOTH(proto),
          BOTH(tos), BOTH(ttl), BOTH(flags))
SPEC_CASE(ipv6, IPV6, ANY_REPORT(spec->size), BOTH(src_ip), BOTH(dst_ip), BOTH(flow_label),
          BOTH(next_hdr), BOTH(traffic_class), BOTH(hop_limit),
          {Bytes(spec->mask).from(sizeof spec->mask - 1), "spec->mask", "specs.ipv6.mask)"})
SPEC_CASE(tcp_udp, UDP, BOTH(dst_port), BOTH(src_port))
SPEC_CASE(esp, ESP, BOTH(spi), BOTH(seq))
SPEC_CASE(gre, GRE, BOTH(c_ks_res0_ver), BOTH(protocol), BOTH(key))
SPEC_CASE(mpls, MPLS, BOTH(label))
SPEC_CASE(tunnel, VXLAN_TUNNEL, ANY_REPORT(spec->size), BOTH(tunnel_id))
