// SPDX-License-Identifier: GPL-2.0-or-later
// Work queues, indirection tables, and QPs that spread frames over them.
#include <arpa/inet.h>
#include <net/ethernet.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>

#include <algorithm>

#include "tests/device/mlx5/direct_rig.h"
#include "tests/device/mlx5/frames.h"
#include "tests/device/reasons/asking.h"
#include "tests/support/injection.h"

namespace device {
namespace {

// The key and the flows of Microsoft's "Verifying the RSS Hash Calculation".
constexpr uint8_t kKey[] = {0x6d, 0x5a, 0x56, 0xda, 0x25, 0x5b, 0x0e, 0xc2, 0x41, 0x67,
                            0x25, 0x3d, 0x43, 0xa3, 0x8f, 0xb0, 0xd0, 0xca, 0x2b, 0xcb,
                            0xae, 0x7b, 0x30, 0xb4, 0x77, 0xcb, 0x2d, 0xa3, 0x80, 0x30,
                            0xf2, 0x0c, 0x6a, 0x42, 0xb7, 0x3b, 0xbe, 0xac, 0x01, 0xfa};
constexpr struct Sample {
  const char *source, *destination;
  uint16_t source_port, destination_port;
  uint32_t of_addresses, with_ports;

  bool is_ipv6() const { return strchr(source, ':') != nullptr; }
} kSamples[] = {{"66.9.149.187", "161.142.100.80", 2794, 1766, 0x323e8fc2, 0x51ccc178},
                {"199.92.111.2", "65.69.140.83", 14230, 4739, 0xd718262a, 0xc626b0ea},
                {"24.19.198.95", "12.22.207.184", 12898, 38024, 0xd2d0a5de, 0x5c2b394a},
                {"38.27.205.30", "209.142.163.6", 48228, 2217, 0x82989176, 0xafc7327f},
                {"153.39.163.191", "202.188.127.2", 44251, 1303, 0x5d1809c5, 0x10e828a2},
                {"3ffe:2501:200:1fff::7", "3ffe:2501:200:3::1", 2794, 1766, 0x2cc18cd5, 0x40207d3d},
                {"3ffe:501:8::260:97ff:fe40:efab", "ff02::1", 14230, 4739, 0x0f0c461c, 0xdde51bbf},
                {"3ffe:1900:4545:3:200:f8ff:fe21:67cf", "fe80::200:f8ff:fe21:67cf", 44251, 38024,
                 0x4b61e985, 0x02d1feef}};

constexpr uint64_t kIpv4 = IBV_RX_HASH_SRC_IPV4 | IBV_RX_HASH_DST_IPV4,
                   kIpv6 = IBV_RX_HASH_SRC_IPV6 | IBV_RX_HASH_DST_IPV6,
                   kTcp = IBV_RX_HASH_SRC_PORT_TCP | IBV_RX_HASH_DST_PORT_TCP,
                   kUdp = IBV_RX_HASH_SRC_PORT_UDP | IBV_RX_HASH_DST_PORT_UDP;

using Frame = std::vector<uint8_t>;

struct Shape {
  uint8_t protocol = IPPROTO_TCP;
  bool has_vlan = false, has_options = false, is_fragment = false;
  size_t length = 100;
};

Frame frame_of(const Sample& sample, Shape shape = {}) {
  Frame frame(2 * ETH_ALEN, 2);
  const auto add = [&](Bytes part) { frame.insert(frame.end(), part.data, part.data + part.size); };
  if (shape.has_vlan) add(htonl(ETHERTYPE_VLAN << 16 | 5));
  add(htons(sample.is_ipv6() ? ETHERTYPE_IPV6 : ETHERTYPE_IP));
  if (sample.is_ipv6()) {
    ip6_hdr header = {};
    header.ip6_vfc = 6 << 4;
    header.ip6_nxt = shape.protocol;
    inet_pton(AF_INET6, sample.source, &header.ip6_src);
    inet_pton(AF_INET6, sample.destination, &header.ip6_dst);
    add(header);
  } else {
    add(iphdr{.ihl = shape.has_options ? 6U : 5U,
              .version = 4,
              .frag_off = htons(shape.is_fragment ? IP_MF : IP_DF),
              .protocol = shape.protocol,
              .saddr = inet_addr(sample.source),
              .daddr = inet_addr(sample.destination)});
    if (shape.has_options) add(0x01010101);
  }
  add(htons(sample.source_port));
  add(htons(sample.destination_port));
  frame.resize(shape.length, 0x55);
  return frame;
}

int move(ibv_wq* wq, ibv_wq_state state) {
  ibv_wq_attr attr = {.attr_mask = IBV_WQ_ATTR_STATE, .wq_state = state};
  return ibv_modify_wq(wq, &attr);
}

// Every WQ is ready, and has a receive whose wr_id is its index.
struct RssRig : Rig {
  explicit RssRig(uint32_t log_size) {
    a = start_raw(create_qp(init_attr(IBV_QPT_RAW_PACKET)));
    while (queues.size() < 1U << log_size) {
      CHECK_EQ(device::move(queues.emplace_back(create_wq()), IBV_WQS_RDY), 0);
      post(queues.size() - 1);
    }
    ibv_rwq_ind_table_init_attr attr = {log_size, queues.data()};
    table = ibv_create_rwq_ind_table(context, &attr);
    CHECK(table != nullptr);
  }

  ibv_wq* create_wq(uint32_t flags = 0) const {
    ibv_wq_init_attr attr = {nullptr, IBV_WQT_RQ, 4, 2, pd, receive_cq, IBV_WQ_INIT_ATTR_FLAGS,
                             flags};
    return ibv_create_wq(context, &attr);
  }
  void post(size_t index) const {
    ibv_sge entries[] = {target.entry(30), target.entry(4096, 30)};
    ibv_recv_wr wr = {index, nullptr, entries, 2}, *bad = nullptr;
    CHECK_EQ(ibv_post_wq_recv(queues[index], &wr, &bad), 0);
  }
  ibv_qp* create_rss(uint64_t fields, Bytes key = kKey) const {
    ibv_qp_init_attr_ex attr = {
        .qp_type = IBV_QPT_RAW_PACKET,
        .comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_IND_TABLE | IBV_QP_INIT_ATTR_RX_HASH,
        .pd = pd,
        .rwq_ind_tbl = table,
        .rx_hash_conf = {IBV_RX_HASH_FUNC_TOEPLITZ, static_cast<uint8_t>(key.size), key.data,
                         fields}};
    return ibv_create_qp_ex(context, &attr);
  }
  ibv_flow* steer_to(ibv_qp* qp) const {
    ibv_flow_attr attr = {.type = IBV_FLOW_ATTR_ALL_DEFAULT, .size = sizeof attr, .port = kPort};
    CHECK(qp != nullptr);
    return ibv_create_flow(qp, &attr);
  }
  void send(const Frame& frame) const {
    std::ranges::copy(frame, source.data);
    run(Request(IBV_WR_SEND, source.entry(frame.size())));
  }
  uint32_t queue_that_gets(const Frame& frame) const {
    send(frame);
    const ibv_wc arrival = take(receive_cq);
    CHECK_EQ(arrival.byte_len, frame.size());
    CHECK_EQ(memcmp(target.data, frame.data(), frame.size()), 0);
    post(arrival.wr_id);
    return arrival.wr_id;
  }

  // A table shows only the low bits. Moving the key a byte to the right does the same to the hash.
  uint32_t hash_of(const Frame& frame, uint64_t fields) const {
    uint32_t hash = 0;
    for (size_t shift = 0; shift < sizeof hash; ++shift) {
      uint8_t key[sizeof kKey] = {};
      std::copy_n(kKey, sizeof key - shift, key + shift);
      ibv_qp* qp = create_rss(fields, key);
      ibv_flow* flow = steer_to(qp);
      hash |= queue_that_gets(frame) << 8 * shift;
      CHECK(ibv_destroy_flow(flow) == 0 && ibv_destroy_qp(qp) == 0);
    }
    return hash;
  }

  std::vector<ibv_wq*> queues;
  ibv_rwq_ind_table* table;
};

CASE(roce_rss_is_claimed) {
  const Verbs verbs;
  ibv_device_attr_ex device = {};
  CHECK_EQ(ibv_query_device_ex(verbs.context, nullptr, &device), 0);
  CHECK(ibv_is_qpt_supported(device.rss_caps.supported_qpts, IBV_QPT_RAW_PACKET));
  CHECK_EQ(device.rss_caps.rx_hash_fields_mask, kIpv4 | kIpv6 | kTcp | kUdp);
  CHECK_EQ(device.rss_caps.rx_hash_function, IBV_RX_HASH_FUNC_TOEPLITZ);
  CHECK(device.max_wq_type_rq != 0 && device.rss_caps.max_rwq_indirection_tables != 0);

  const RssRig rig(0);
  const uint32_t most = device.rss_caps.max_rwq_indirection_table_size;
  std::vector<ibv_wq*> entries(2L * most, rig.queues[0]);
  ibv_rwq_ind_table_init_attr attr = {static_cast<uint32_t>(__builtin_ctz(most)), entries.data()};
  CHECK(ibv_create_rwq_ind_table(rig.context, &attr) != nullptr);
  ++attr.log_ind_tbl_size;
  CHECK_REFUSED(ibv_create_rwq_ind_table(rig.context, &attr), EINVAL);
}

CASE(roce_rss_hashes_as_published) {
  const RssRig rig(8);
  for (const Sample& sample : kSamples) {
    const uint64_t addresses = sample.is_ipv6() ? kIpv6 : kIpv4;
    CHECK_EQ(rig.hash_of(frame_of(sample), addresses), sample.of_addresses);
    CHECK_EQ(rig.hash_of(frame_of(sample), addresses | kTcp), sample.with_ports);
    CHECK_EQ(rig.hash_of(frame_of(sample, {IPPROTO_UDP}), addresses | kUdp), sample.with_ports);
  }
}

CASE(roce_rss_finds_the_fields) {
  const RssRig rig(8);
  const Sample& sample = kSamples[0];
  for (const Shape shape : {Shape{.has_vlan = true}, {.has_options = true}, {.length = 4000}})
    CHECK_EQ(rig.hash_of(frame_of(sample, shape), kIpv4 | kTcp), sample.with_ports);
  for (const Shape shape : {Shape{.is_fragment = true}, {IPPROTO_UDP}, {.length = 34}})
    CHECK_EQ(rig.hash_of(frame_of(sample, shape), kIpv4 | kTcp), sample.of_addresses);
  CHECK_EQ(rig.hash_of(frame_of(sample), kIpv6), 0);

  // One field by itself is hashed as a source with no destination is.
  const Sample lone = {sample.destination, "0.0.0.0"};
  CHECK_EQ(rig.hash_of(frame_of(sample), IBV_RX_HASH_DST_IPV4), rig.hash_of(frame_of(lone), kIpv4));
  CHECK(rig.hash_of(frame_of(lone), kIpv4) != 0);
}

CASE(roce_rss_of_sniffed_traffic) {
  RssRig rig(2);
  steer_all_frames_to(rig.create_rss(kIpv4 | kTcp));
  CHECK_EQ(rig.queue_that_gets(frame_of(kSamples[1], {.length = 3000})),
           kSamples[1].with_ports % 4);
  rig.open(rig.init_attr(IBV_QPT_UC));
  rig.run(rig.request(IBV_WR_RDMA_WRITE));
  CHECK(take(rig.receive_cq).byte_len > 8);
}

CASE(roce_rss_refusals) {
  const RssRig rig(1);
  CHECK_REFUSED(rig.create_rss(0), EINVAL);
  CHECK_REFUSED(rig.create_rss(kIpv4 | kIpv6), EINVAL);
  CHECK_REFUSED(rig.create_rss(kTcp | kUdp), EINVAL);
  CHECK_REFUSED(rig.create_rss(kIpv4, Bytes(kKey).first(39)), EINVAL);
  CHECK_REFUSED(rig.create_rss(kIpv4 | IBV_RX_HASH_INNER), EOPNOTSUPP);
  CHECK_REFUSED(rig.create_wq(IBV_WQ_FLAGS_CVLAN_STRIPPING), EOPNOTSUPP);
}

CASE(roce_rss_what_holds_what) {
  RssRig rig(0);
  ibv_qp* qp = rig.create_rss(0);
  ibv_flow* flow = rig.steer_to(qp);
  rig.destroy(rig.a);
  const std::function<int()> steps[] = {[&] { return ibv_destroy_flow(flow); },
                                        [&] { return ibv_destroy_qp(qp); },
                                        [&] { return ibv_destroy_rwq_ind_table(rig.table); },
                                        [&] { return ibv_destroy_wq(rig.queues[0]); },
                                        [&] { return ibv_destroy_cq(rig.receive_cq); }};
  for (size_t next = 0; next < std::size(steps); ++next) {
    for (size_t later = next + 1; later < std::size(steps); ++later)
      CHECK_EQ(steps[later](), EBUSY);
    CHECK_EQ(steps[next](), 0);
  }
}

CASE(roce_wq_states) {
  const RssRig rig(0);
  const Frame frame = frame_of(kSamples[0]);
  ibv_wq* wq = rig.queues[0];
  rig.steer_to(rig.create_rss(0));
  for (int round = 0; round < 3; ++round) {
    for (int lap = 0; lap < 9; ++lap) CHECK_EQ(rig.queue_that_gets(frame), 0);
    CHECK_EQ(move(wq, IBV_WQS_ERR), 0);
    take(rig.receive_cq, IBV_WC_WR_FLUSH_ERR);
    CHECK_EQ(move(wq, IBV_WQS_RDY), EINVAL);
    CHECK_EQ(move(wq, IBV_WQS_UNKNOWN), EINVAL);
    CHECK_EQ(move(wq, IBV_WQS_RESET), 0);
    rig.send(frame);
    CHECK(is_empty(rig.receive_cq));
    CHECK_EQ(move(wq, IBV_WQS_RDY), 0);
    rig.post(0);
  }
}

CASE(roce_wq_with_signatures) {
  setenv("MLX5_RWQ_SIGNATURE", "1", 1);
  const RssRig rig(0);
  rig.steer_to(rig.create_rss(0));
  for (int lap = 0; lap < 9; ++lap) CHECK_EQ(rig.queue_that_gets(frame_of(kSamples[0])), 0);
}

// The first sample's hash is even, and the fourth's is odd.
CASE(roce_wq_fails_by_itself) {
  const RssRig rig(1);
  rig.steer_to(rig.create_rss(kIpv4 | kTcp));
  rig.send(frame_of(kSamples[0], {.length = 4096 + 31}));
  CHECK_EQ(take(rig.receive_cq, IBV_WC_LOC_LEN_ERR).wr_id, 0);
  CHECK_EQ(rig.queue_that_gets(frame_of(kSamples[3])), 1);
}

CASE(roce_wq_is_flushed_when_the_device_fails) {
  const RssRig rig(0);
  inject("device-reset");
  take(rig.receive_cq, IBV_WC_WR_FLUSH_ERR);
  CHECK(ibv_destroy_rwq_ind_table(rig.table) == 0 && ibv_destroy_wq(rig.queues[0]) == 0);
}

CASE(told_corrupt_count_of_a_wq) {
  const RssRig& rig = *new RssRig(1);
  rig.steer_to(rig.create_rss(kIpv4 | kTcp));
  mlx5dv_rwq layout = {};
  mlx5dv_obj object = {.rwq = {rig.queues[0], &layout}};
  CHECK_EQ(mlx5dv_init_obj(&object, MLX5DV_OBJ_RWQ), 0);
  *layout.dbrec = htobe32(layout.wqe_cnt + 1);
  rig.send(frame_of(kSamples[0]));
  take_event(rig.context, IBV_EVENT_WQ_FATAL, rig.queues[0]);
  expect_told("WQ " + hex(rig.queues[0]->wq_num) + " got IBV_EVENT_WQ_FATAL",
              "*claims more receives than it has room for");
  CHECK_EQ(rig.queue_that_gets(frame_of(kSamples[3])), 1);
}

}  // namespace
}  // namespace device
