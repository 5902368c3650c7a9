// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/atomics.h"

#include "verbs-runtime/device/carrying.h"

namespace runtime {

namespace {

constexpr size_t kWord = sizeof(uint64_t);

// The operand is big-endian in its queue, and the target's word is little-endian.
uint8_t undefined_in_operand(const WorkRequest& request) {
  const uint8_t queued = undefined_in_word(request.operand, 0);
  uint8_t reversed = 0;
  for (size_t byte = 0; byte < kWord; ++byte) reversed = reversed << 1 | (queued >> byte & 1);
  return reversed;
}

// As for Memcheck, a carry takes undefinedness to every higher byte.
uint8_t undefined_in_sum(uint8_t undefined_in_terms) {
  return undefined_in_terms | -undefined_in_terms;
}

Bytes bytes_of(const uint64_t& word) {
  return {reinterpret_cast<const uint8_t*>(&word), kWord};
}

}  // namespace

Fault run_atomic(const WorkRequest& request, const Span& target, uint64_t& original) {
  Memory& memory = *target.memory;
  if (!fetch({&target, 1}, reinterpret_cast<uint8_t*>(&original))) return Fault::kSource;
  const uint32_t requester = request.operand.memory->process();
  const uint8_t undefined_before = undefined_in_word(target, requester);

  const bool adds = request.opcode == Opcode::kFetchAdd;
  if (adds || original == request.compare) {
    if (memory.shadow) {
      const uint8_t undefined = undefined_in_operand(request);
      announce_word({target}, adds ? undefined_in_sum(undefined | undefined_before) : undefined,
                    requester);
    }
    const uint64_t result = request.swap_or_add + (adds ? original : 0);
    if (!place(bytes_of(result), {target})) return Fault::kSource;
  }

  const Spans answer = slice(request.data, 0, kWord);
  announce_word(answer, undefined_before, memory.process());
  return place(bytes_of(original), answer) ? Fault::kNone : Fault::kDestination;
}

}  // namespace runtime
