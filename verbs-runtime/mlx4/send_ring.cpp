// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/mlx4/send_ring.h"

#include "verbs-runtime/device/burst.h"
#include "verbs-runtime/mlx4/adapter.h"
#include "verbs-runtime/mlx4/send_entry.h"

namespace runtime::mlx4 {

Sends::Sends(std::shared_ptr<Memory> memory, uint32_t log_size, uint32_t log_stride, bool roce)
    : memory_(std::move(memory)), roce_(roce) {
  constexpr uint32_t kMinLogStride = 6;
  require(log_size < 32 && 1U << log_size <= kMaxWqes,
          "The driver data's log_sq_bb_count is {}, and a send queue has at most {} entries",
          log_size, kMaxWqes);
  require(log_stride >= kMinLogStride && log_stride <= kMaxLogSendStride,
          "The driver data's log_sq_stride is {}, and must be from {} to {}", log_stride,
          kMinLogStride, kMaxLogSendStride);
  size_ = 1U << log_size;
  stride_ = 1U << log_stride;
}

bool Sends::is_ours(uint32_t first_word, uint32_t index) const {
  return ((be32toh(first_word) & ControlSegment::kOwner) != 0) == ((index & size_) != 0);
}

SendRing::Batch Sends::fetch() {
  constexpr uint32_t kMostBytes = 16384;
  static uint8_t twice[2 * kMostBytes];
  Burst::forget_sources();
  const uint32_t wanted =
      std::min({expected_, kMostBytes / stride_, size_ - (index_ & (size_ - 1))});
  const size_t length = wanted * stride_;

  // One copy has no order of its own. The first tells which entries are ours, the second what they
  // hold.
  const iovec ranges[] = {range(telltale_address(), length), range(telltale_address(), length)};
  if (memory_->gather_in_order(ranges, twice, 2 * length) != 2 * length)
    return {.fault = Batch::kUnreadable};
  uint32_t count = 0;
  for (uint32_t word = 0; count < wanted; ++count) {
    std::memcpy(&word, twice + count * stride_, sizeof word);
    if (!is_ours(word, index_ + count)) break;
  }
  // It grows at once and shrinks slowly, as a queue's end cuts batches short.
  expected_ = std::clamp(std::max(4 * count, expected_ - expected_ / 8), kFewest, kMost);
  fetched_ = Bytes(twice + length, count * stride_);
  return {.requests = count, .more = count == wanted};
}

Outcome Sends::decode(ib_uverbs_qp_type type, WorkRequest& request) const {
  const Span entry{memory_.get(), telltale_address(), stride_, fetched_.data()};
  return decode_send_entry(entry, type == IB_UVERBS_QPT_UD, roce_, request);
}

void Sends::pop() {
  fetched_ = fetched_.subspan(stride_);
  ++index_;
}

}  // namespace runtime::mlx4
