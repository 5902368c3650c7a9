// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/atomics.h"

#include "verbs-runtime/device/carrying.h"

namespace runtime {

namespace {

constexpr size_t kWord = sizeof(uint64_t);

// As for Memcheck, a carry takes undefinedness to every higher byte.
uint8_t undefined_in_sum(uint8_t undefined_in_terms) {
  return undefined_in_terms | -undefined_in_terms;
}

Bytes bytes_of(const uint64_t& word) {
  return {reinterpret_cast<const uint8_t*>(&word), kWord};
}

}  // namespace

// The operand is big-endian in its queue, and the target's word is little-endian.
uint8_t undefined_in_operand(const WorkRequest& request) {
  const uint8_t queued = undefined_in_word(request.operand, 0);
  uint8_t reversed = 0;
  for (size_t byte = 0; byte < kWord; ++byte) reversed = reversed << 1 | (queued >> byte & 1);
  return reversed;
}

std::optional<Original> run_atomic(const Train& train, const Span& target) {
  const RequestHeader& request = train.request;
  Original original;
  if (!fetch({&target, 1}, reinterpret_cast<uint8_t*>(&original.value))) return std::nullopt;
  original.undefined = undefined_in_word(target, train.sender.process);

  const bool adds = request.opcode == Opcode::kFetchAdd;
  if (!adds && original.value != request.compare) return original;
  const uint8_t operand = train.undefined_in_operand;
  announce_word({target}, adds ? undefined_in_sum(operand | original.undefined) : operand,
                train.sender.process);
  const uint64_t result = request.swap_or_add + (adds ? original.value : 0);
  if (!place(bytes_of(result), {target})) return std::nullopt;
  return original;
}

bool place_original(const Answer& answer, const Spans& to) {
  announce_word(to, answer.original.undefined, answer.sender.process);
  return place(bytes_of(answer.original.value), to);
}

}  // namespace runtime
