// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/send_queue.h"

#include "verbs-runtime/device/limits.h"
#include "verbs-runtime/device/mlx4.h"

namespace runtime {

SendQueue::SendQueue(std::shared_ptr<Memory> memory, uint32_t log_size, uint32_t log_stride)
    : memory_(std::move(memory)) {
  constexpr uint32_t kMinLogStride = 6;
  require(log_size < 32 && 1U << log_size <= kMaxWqes);
  require(log_stride >= kMinLogStride && log_stride <= kMaxLogSendStride);
  size_ = 1U << log_size;
  stride_ = 1U << log_stride;
}

bool SendQueue::is_posted(uint32_t first_word, uint32_t ahead) const {
  return ((be32toh(first_word) & mlx4::ControlSegment::kOwner) != 0) ==
         (((index_ + ahead) & size_) != 0);
}

SendQueue::Batch SendQueue::fetch() const {
  constexpr uint32_t kBatchBytes = 4096;
  static uint8_t twice[2 * kBatchBytes];
  const uint32_t wanted = std::min(kBatchBytes / stride_, size_ - (index_ & (size_ - 1)));
  const size_t length = wanted * stride_;

  // One copy has no order of its own. The first tells which entries are ours, the second what they
  // hold.
  const iovec ranges[] = {range(next_address(), length), range(next_address(), length)};
  if (memory_->gather(ranges, twice, 2 * length) != 2 * length) return {.fault = true};
  uint32_t count = 0;
  for (uint32_t word = 0; count < wanted; ++count) {
    std::memcpy(&word, twice + count * stride_, sizeof word);
    if (!is_posted(word, count)) break;
  }
  return {.entries = Bytes(twice + length, count * stride_), .more = count == wanted};
}

}  // namespace runtime
