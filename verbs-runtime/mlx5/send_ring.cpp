// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/mlx5/send_ring.h"

#include "verbs-runtime/device/burst.h"
#include "verbs-runtime/mlx5/adapter.h"
#include "verbs-runtime/mlx5/send_entry.h"

namespace runtime::mlx5 {

namespace {

// The size has six bits, but the provider lets a request fill the longest entry and sets a seventh.
size_t claimed_size(Bytes entry) {
  const size_t size = entry[offsetof(ControlSegment, size)] * kUnit;
  return size == kLongestSendEntry ? size : size % kLongestSendEntry;
}

size_t claimed_room(Bytes entry) {
  return std::max<size_t>((claimed_size(entry) + kBlock - 1) / kBlock, 1) * kBlock;
}

}  // namespace

std::optional<uint32_t> Sends::read(uint32_t wanted) {
  constexpr int kAttempts = 64;
  // The count comes twice, for the reason that Memory::read_steady() gives.
  static struct {
    uint32_t counts[2];
    uint8_t blocks[kMost * kBlock];
  } copy;
  const size_t length = size_t{wanted} * kBlock, total = sizeof copy.counts + length;
  const size_t before_wrap = std::min(length, size_t{blocks_ - head_slot()} * kBlock);
  const iovec count = range(telltale_address(), sizeof *copy.counts);
  const iovec ranges[] = {count, count, range(head_address(), before_wrap),
                          range(place_.buffer, length - before_wrap)};
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    if (memory().gather_in_order(ranges, &copy, total) != total) return std::nullopt;
    if (copy.counts[0] == copy.counts[1]) break;
  }
  fetched_ = Bytes(copy.blocks, length);
  return posted_by(copy.counts[1]);
}

SendRing::Batch Sends::fetch() {
  Burst::forget_sources();
  const uint32_t wanted = std::min(expected_, blocks_);
  const std::optional<uint32_t> posted = read(wanted);
  if (!posted) return {.fault = Batch::kUnreadable};
  if (*posted > blocks_) return {.fault = Batch::kOverfull};
  // It grows at once and shrinks slowly.
  expected_ = std::clamp(std::max(2 * *posted, expected_ - expected_ / 8), kFewest, kMost);
  fetched_ = fetched_.first(size_t{std::min(*posted, wanted)} * kBlock);

  Batch batch{.more = *posted > wanted};
  for (Bytes rest = fetched_; !rest.empty(); ++batch.requests) {
    // Only an entry that runs past the count is taken in part, and fails.
    if (claimed_room(rest) > rest.size() && batch.more) break;
    rest = rest.subspan(std::min(claimed_room(rest), rest.size()));
  }
  return batch;
}

Outcome Sends::decode(ib_uverbs_qp_type type, WorkRequest& request) const {
  const size_t size = claimed_size(fetched_);
  if (size == 0) return {kMalformed, "The send queue entry claims to have no bytes"};
  if (size > fetched_.size()) {
    return {kMalformed, "The send queue entry claims {} bytes, and the doorbell record covers {}",
            size, fetched_.size()};
  }
  const SendEntry entry{place_.memory.get(), head_address(), fetched_.first(size),
                        size_t{blocks_ - head_slot()} * kBlock, place_.buffer};
  return decode_send_entry(entry, type, roce_, request);
}

void Sends::pop() {
  const size_t room = std::min(claimed_room(fetched_), fetched_.size());
  fetched_ = fetched_.subspan(room);
  head_ += room / kBlock;
}

}  // namespace runtime::mlx5
