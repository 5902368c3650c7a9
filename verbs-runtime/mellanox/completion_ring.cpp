// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/mellanox/completion_ring.h"

#include "verbs-runtime/device/pinning.h"

namespace runtime::mellanox {

OwnedCompletions::OwnedCompletions(QueueMemory place, uint32_t slots, uint32_t entry_size)
    : place_(std::move(place)), slots_(slots), entry_size_(entry_size) {
  require_pinnable(*place_.memory, place_.record, sizeof(CqRecord), "CQ's doorbell record");
  require_buffer(place_.buffer, slots_);
}

void OwnedCompletions::require_buffer(uint64_t buffer, uint32_t slots) const {
  require_pinnable(*place_.memory, buffer, uint64_t{slots} * entry_size_, "CQ's buffer", "a CQ");
}

std::optional<CompletionRing::Progress> OwnedCompletions::progress(uint64_t produced) const {
  CqRecord record{};
  if (!place_.memory->read_steady(place_.record, record)) return std::nullopt;
  const auto widen = [produced](uint32_t count) {
    return produced - ((produced - be32toh(count)) & kLow24);
  };
  return Progress{.consumed = widen(record.consumed),
                  .armed_at = widen(record.arm),
                  .arming = arming_in(record.arm)};
}

// The client reads in order, so only the first entry's owner byte has to land last.
bool OwnedCompletions::write_entries(uint64_t position, std::span<uint8_t> entries) const {
  const size_t slot = position & (slots_ - 1), size = entry_size_, total = entries.size();
  const size_t before_wrap = std::min(total, (slots_ - slot) * size);
  const uint64_t first = place_.buffer + slot * size;
  const iovec ranges[] = {range(first, size - 1), range(first + size, before_wrap - size),
                          range(place_.buffer, total - before_wrap), range(first + size - 1, 1)};
  std::rotate(entries.data() + size - 1, entries.data() + size, entries.data() + total);
  return place_.memory->scatter_last_range_last(ranges, entries.data(), total) == total;
}

void OwnedCompletions::move_after_mark(uint64_t position, std::span<uint8_t> mark, uint64_t buffer,
                                       uint32_t slots) {
  require(write_entries(position, mark), EFAULT, "The CQ's present buffer cannot be written");
  place_.buffer = buffer;
  slots_ = slots;
}

}  // namespace runtime::mellanox
