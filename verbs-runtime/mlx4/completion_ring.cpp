// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/mlx4/completion_ring.h"

#include "verbs-runtime/device/pinning.h"

namespace runtime::mlx4 {

namespace {

uint8_t kind_of(const Completion& completion) {
  const uint8_t queue = completion.of_send_queue ? Cqe::kFromSendQueue : 0;
  if (completion.status != Status::kOk) return queue | Cqe::kError;
  if (completion.of_send_queue) return queue | code_of(completion.opcode);
  switch (completion.opcode) {
    case Opcode::kWriteImmediate:
      return Cqe::kGotWriteImmediate;
    case Opcode::kSendImmediate:
      return Cqe::kGotSendImmediate;
    case Opcode::kSendInvalidate:
      return Cqe::kGotSendInvalidate;
    default:
      return Cqe::kGotSend;
  }
}

}  // namespace

Completions::Completions(QueueMemory place, uint32_t slots, bool roce)
    : place_(std::move(place)), slots_(slots), roce_(roce) {
  require_pinnable(*place_.memory, place_.record, sizeof(CqRecord), "CQ's doorbell record");
  hand_over_empty(place_.buffer, slots_, 0);
}

// Gives each slot the owner bit of the lap before the one that starts at `first`.
void Completions::hand_over_empty(uint64_t buffer, uint32_t slots, uint32_t first) const {
  require_pinnable(*place_.memory, buffer, uint64_t{slots} * sizeof(Cqe), "CQ's buffer", "a CQ");
  std::vector<Cqe> block(std::min(slots, 4096U));
  for (uint32_t done = 0; done < slots; done += block.size()) {
    for (uint32_t slot = done; slot < done + block.size(); ++slot) {
      const uint32_t index = first + ((slot - first) & (slots - 1));
      block[slot - done].owner_opcode = index & slots ? 0 : Cqe::kOwner;
    }
    place_.memory->copy_out(buffer + done * sizeof(Cqe), block.data(), block.size() * sizeof(Cqe));
  }
}

void Completions::move(uint64_t position, uint64_t buffer, uint32_t slots) {
  hand_over_empty(buffer, slots, position + 1);
  // The provider moves what lies before this mark to the new buffer, each entry up by one.
  const Cqe mark{.owner_opcode = static_cast<uint8_t>(Cqe::kResize | owner_bit(position))};
  place_.memory->store(place_.buffer + (position & (slots_ - 1)) * sizeof(Cqe), mark);
  place_.buffer = buffer;
  slots_ = slots;
}

std::optional<CompletionRing::Progress> Completions::progress(uint64_t produced) const {
  CqRecord record{};
  if (!place_.memory->read_steady(place_.record, record)) return std::nullopt;
  // The client's counts have 24 bits.
  const auto widen = [produced](uint32_t count) {
    return produced - ((produced - count) & kLow24);
  };
  const uint32_t arm = be32toh(record.arm);
  return Progress{.consumed = widen(be32toh(record.consumed)),
                  .armed_at = widen(arm),
                  .arming = arming_of(arm)};
}

Cqe Completions::encode(const Completion& completion, uint64_t position) const {
  Cqe entry{
      .qpn = htobe32(completion.qpn),
      .immediate = htobe32(completion.immediate),
      .grh_source_qpn = htobe32((completion.has_grh ? Cqe::kHasGrh : 0) | completion.source_qpn),
      .sl_lid = htobe32(uint32_t{completion.service_level} << service_level_shift(roce_) |
                        completion.source_lid),
      .length = htobe32(completion.length),
      .wqe_index = htobe16(completion.index),
      .syndrome = syndrome_of(completion.status),
      .owner_opcode = static_cast<uint8_t>(kind_of(completion) | owner_bit(position))};
  if (completion.time) {
    entry.sl_lid = htobe32(*completion.time >> 16);
    entry.time_low[0] = *completion.time >> 8;
    entry.time_low[1] = *completion.time;
  }
  return entry;
}

bool Completions::write(uint64_t position, std::span<const Completion> completions) {
  std::vector<Cqe> entries;
  entries.reserve(completions.size());
  for (const Completion& completion : completions)
    entries.push_back(encode(completion, position + entries.size()));

  // The client reads in order, so only the first entry's owner byte has to land last.
  const uint32_t slot = position & (slots_ - 1);
  const size_t total = entries.size() * sizeof(Cqe);
  const size_t before_wrap = std::min(total, (slots_ - slot) * sizeof(Cqe));
  const uint64_t first = place_.buffer + slot * sizeof(Cqe);
  const iovec ranges[] = {
      range(first, sizeof(Cqe) - 1), range(first + sizeof(Cqe), before_wrap - sizeof(Cqe)),
      range(place_.buffer, total - before_wrap), range(first + sizeof(Cqe) - 1, 1)};
  auto* bytes = reinterpret_cast<uint8_t*>(entries.data());
  std::rotate(bytes + sizeof(Cqe) - 1, bytes + sizeof(Cqe), bytes + total);
  return place_.memory->scatter(ranges, bytes, total) == total;
}

}  // namespace runtime::mlx4
