// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/mlx5/completion_ring.h"

namespace runtime::mlx5 {

namespace {

uint8_t kind_of(const Completion& completion) {
  if (completion.status != Status::kOk)
    return completion.of_send_queue ? Cqe::kSendError : Cqe::kReceiveError;
  return completion.of_send_queue ? Cqe::kSent
                                  : Cqe::kFirstArrival + arrival_code_of(completion.opcode);
}

uint32_t opcode_and_qpn(const Completion& completion) {
  // Of a frame, hardware gives the tag of the flow that took it, and ours have none.
  if (completion.is_of_frame && completion.status == Status::kOk) return 0;
  if (!completion.of_send_queue) return completion.qpn;
  const bool changes_key =
      completion.opcode == Opcode::kBind || completion.opcode == Opcode::kLocalInvalidate;
  return (changes_key ? kKeyChangeCode : code_of(completion.opcode)) << 24 | completion.qpn;
}

}  // namespace

Completions::Completions(const QueueMemory& place, uint32_t slots, uint32_t entry_size,
                         uint8_t version)
    : OwnedCompletions(place, slots, entry_size), version_(version) {
  place.memory->store(place.record + offsetof(CqRecord, arm), htobe32(kNeverArmed));
}

void Completions::move(uint64_t position, uint64_t buffer, uint32_t slots) {
  require_buffer(buffer, slots);
  // The provider moves what lies before this mark to the new buffer, each entry up by one.
  std::vector<uint8_t> mark(entry_size() - 1);
  mark.push_back(last_byte(Cqe::kResize, position));
  move_after_mark(position, mark, buffer, slots);
}

Cqe Completions::encode(const Completion& completion, uint64_t position) const {
  const bool failed = completion.status != Status::kOk;
  return {
      .source_lid = htobe16(completion.source_lid),
      .grh_sl_source_qpn = htobe32((completion.has_grh ? Cqe::kHasGrh : 0) |
                                   (completion.service_level & 0xf) << 24 | completion.source_qpn),
      .queue = htobe32(version_ == 0 ? completion.srqn : completion.user_index),
      .immediate = htobe32(completion.immediate),
      .length = htobe32(completion.length),
      .time = htobe64(failed ? syndrome_of(completion.status) : completion.time.value_or(0)),
      .opcode_qpn = htobe32(opcode_and_qpn(completion)),
      .counter = htobe16(completion.index),
      .kind_owner = last_byte(kind_of(completion), position)};
}

bool Completions::write(uint64_t position, std::span<const Completion> completions) {
  std::vector<uint8_t> bytes(completions.size() * entry_size());
  for (size_t index = 0; index < completions.size(); ++index) {
    const Cqe entry = encode(completions[index], position + index);
    std::memcpy(&bytes[(index + 1) * entry_size() - sizeof entry], &entry, sizeof entry);
  }
  return write_entries(position, bytes);
}

}  // namespace runtime::mlx5
