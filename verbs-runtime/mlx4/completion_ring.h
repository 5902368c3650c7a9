// SPDX-License-Identifier: GPL-2.0-or-later
// A completion queue: 32-byte entries, each handed over by an owner bit that flips with every lap.
#pragma once

#include "verbs-runtime/device/rings.h"
#include "verbs-runtime/mlx4/formats.h"

namespace runtime::mlx4 {

class Completions final : public CompletionRing {
 public:
  Completions(QueueMemory place, uint32_t slots, bool roce);

  Memory& memory() const override { return *place_.memory; }
  uint64_t telltale_address() const override { return place_.record + offsetof(CqRecord, arm); }
  Arming arming_in(uint32_t telltale) const override { return arming_of(be32toh(telltale)); }
  uint32_t slots() const override { return slots_; }
  std::optional<Progress> progress(uint64_t produced) const override;
  bool write(uint64_t position, std::span<const Completion> completions) override;
  void move(uint64_t position, uint64_t buffer, uint32_t slots) override;

 private:
  uint8_t owner_bit(uint64_t position) const { return position & slots_ ? Cqe::kOwner : 0; }
  Cqe encode(const Completion& completion, uint64_t position) const;
  void hand_over_empty(uint64_t buffer, uint32_t slots, uint32_t first) const;

  QueueMemory place_;
  uint32_t slots_;
  bool roce_;
};

}  // namespace runtime::mlx4
