#include <rdma/mlx5-abi.h>

#include <bit>

#include "tests/device/fuzz/vendor.h"
#include "verbs-runtime/mlx5/driver.h"
#include "verbs-runtime/mlx5/formats.h"
#include "verbs-runtime/mlx5/uars.h"

namespace fuzz {
namespace {

using namespace runtime::mlx5;

// So few that entries often wrap.
constexpr uint32_t kBlocks = 2 * kEntries;
constexpr uint32_t kReceiveStride = kReceiveSegments * kUnit;
constexpr uint64_t kReceiveBytes = uint64_t{kEntries} * kReceiveStride;
// Of Send::flags, where the control segment has no use for it.
constexpr uint8_t kUnusual = 1;

void append_address(Block& entry, const DatagramAddress& to) {
  append(entry,
         AddressSegment{.qkey = htobe32(to.qkey),
                        .route_qpn = htobe32((to.global ? AddressSegment::kHasRoute : 0) | to.qpn),
                        .dlid = htobe16(to.dlid)});
  if (!to.global) return;
  RouteSegment route{.global_index_flow = htobe32(RouteSegment::kGlobal)};
  to.dgid.copy_to(route.dgid);
  append(entry, route);
}

// Returns the key for the control segment.
uint32_t append_key_change(Block& entry, const Send& send) {
  const WindowBinding& binding = send.binding;
  const bool invalidates = send.opcode == Opcode::kLocalInvalidate;
  append(entry, KeyChangeSegment{.flags = invalidates ? KeyChangeSegment::kChecksQpn
                                                      : KeyChangeSegment::kInlineList,
                                 .mask = htobe64(binding.type2 ? KeyChangeSegment::kSetsQpn : 0)});
  append(entry,
         KeySegment{.state = invalidates || binding.length == 0 ? KeySegment::kFree : uint8_t{0},
                    .access = static_cast<uint8_t>(binding.access << 4),
                    .qpn_tag = htobe32(binding.new_key & 0xff),
                    .start = htobe64(binding.zero_based ? 0 : binding.address),
                    .length = htobe64(binding.length)});
  append(entry, DataSegment{htobe32(binding.length), htobe32(binding.region_key),
                            htobe64(binding.address)});
  return binding.new_key;
}

void append_headers(Block& entry, ib_uverbs_qp_type type, const Send& send) {
  if (type == IB_UVERBS_QPT_UD) append_address(entry, send.datagram);
  if (type == IB_UVERBS_QPT_XRC_INI) append(entry, XrcSegment{htobe32(send.srqn)});
  if (type == IB_UVERBS_QPT_RAW_PACKET) {
    const uint16_t inlined = send.flags & kUnusual ? send.immediate % 40 : 0;
    append(entry, EthernetSegment{.inline_length = htobe16(inlined)});
    entry.resize(entry.size() + (inlined + kUnit - 3) / kUnit * kUnit);
  }
  entry.insert(entry.end(), send.remote.begin(), send.remote.end());
}

mlx5_ib_create_qp qp_layout(Place place, uint8_t variant) {
  return {.buf_addr = place.buffer,
          .db_addr = place.record,
          .sq_wqe_count = kBlocks,
          .rq_wqe_count = kEntries,
          .rq_wqe_shift = std::countr_zero(kReceiveStride),
          .flags = variant % 8 == 7 ? uint32_t{MLX5_QP_FLAG_SIGNATURE} : 0,
          .uidx = variant,
          .sq_buf_addr = place.buffer + kReceiveBytes};
}

mlx5_ib_create_qp_rss hash(uint8_t variant) {
  const uint32_t sources = (variant & 1 ? RssHash::kSourceIpv6 : RssHash::kSourceIpv4) |
                           (variant & 2 ? RssHash::kSourceUdp : RssHash::kSourceTcp);
  mlx5_ib_create_qp_rss asked{.rx_hash_fields_mask = sources | sources << 1,
                              .rx_hash_function = MLX5_RX_HASH_FUNC_TOEPLITZ,
                              .rx_key_len = sizeof(RssHash::key)};
  std::ranges::fill(asked.rx_hash_key, variant);
  return asked;
}

class Mlx5 final : public Vendor {
  const Driver& driver() const override { return runtime::mlx5::driver(); }

  Block driver_data(Purpose purpose, Place place, uint8_t variant) const override {
    const uint16_t cqe_size = sizeof(Cqe) << (variant & 1);
    switch (purpose) {
      case Purpose::kContext:
        return block_of(mlx5_ib_alloc_ucontext_req_v2{
            .total_num_bfregs = 16,
            .num_low_latency_bfregs = 4,
            .max_cqe_version = 1,
            .lib_caps = variant & 2 ? 0 : uint64_t{MLX5_LIB_CAP_DYN_UAR}});
      case Purpose::kCq:
        return block_of(mlx5_ib_create_cq{place.buffer, place.record, cqe_size});
      case Purpose::kResize:
        return block_of(mlx5_ib_resize_cq{place.buffer, cqe_size});
      case Purpose::kSrq:
        return block_of(mlx5_ib_create_srq{place.buffer, place.record});
      case Purpose::kQp:
        return block_of(qp_layout(place, variant));
      case Purpose::kRssQp:
        return block_of(hash(variant));
      case Purpose::kWq:
        return block_of(mlx5_ib_create_wq{place.buffer, place.record, kEntries,
                                          std::countr_zero(kReceiveStride)});
      case Purpose::kOther:
        break;
    }
    return Block(sizeof(uint64_t));
  }

  uint64_t receive_offset() const override { return 0; }

  static Store count(Place place, uint32_t blocks) {
    return {place.record + offsetof(QpRecord, send_blocks), block_of(htobe32(blocks))};
  }
  std::vector<Store> empty_send_queue(Place place) const override { return {count(place, 0)}; }

  std::vector<Store> post(const Qp& qp, Place place, const Send& send,
                          uint32_t& position) const override {
    ControlSegment control{.opcode = code_of(send.opcode),
                           .fence_flags = send.flags,
                           .immediate = htobe32(send.immediate)};
    Block entry(sizeof control);
    if (send.opcode == Opcode::kBind || send.opcode == Opcode::kLocalInvalidate) {
      control.opcode = kKeyChangeCode;
      control.immediate = htobe32(append_key_change(entry, send));
    } else {
      append_headers(entry, qp.type(), send);
      entry.insert(entry.end(), send.data.begin(), send.data.end());
    }
    control.size = entry.size() / kUnit;
    std::memcpy(entry.data(), &control, sizeof control);

    const uint64_t ring = place.buffer + (qp.capacity().max_recv_wr == 0 ? 0 : kReceiveBytes);
    const size_t offset = size_t{position % kBlocks} * kBlock;
    const auto wrap = entry.begin() + static_cast<ptrdiff_t>(std::min(
                                          entry.size(), size_t{kBlocks} * kBlock - offset));
    position += (entry.size() + kBlock - 1) / kBlock;
    std::vector<Store> stores{{ring + offset, {entry.begin(), wrap}}};
    if (wrap != entry.end()) stores.push_back({ring, {wrap, entry.end()}});
    stores.push_back(count(place, position));
    return stores;
  }

  Store ring_qp(uint32_t qpn, uint8_t variant) const override {
    const uint64_t half = variant % (2 * Uars::kRegisters);
    return {Uars::kSmallUar / 2 + half * Uars::kRegisterSize / 2, block_of(htobe64(qpn << 8))};
  }
  Store ring_cq(uint32_t cqn, uint32_t word) const override {
    return {kCqDoorbell, block_of(htobe64(uint64_t{word} << 32 | cqn))};
  }
  uint32_t arming_word(Arming arming) const override {
    return (arming.sequence - 1U) % Arming::kSequences << CqRecord::kSequenceShift |
           (arming.scope == Arming::kAny ? 0 : 1) << CqRecord::kCommandShift;
  }
};

}  // namespace

const Vendor& mlx5_vendor() {
  static const Mlx5 instance;
  return instance;
}

}  // namespace fuzz
