// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/mlx5/uars.h"

#include <chrono>

#include "verbs-runtime/mlx5/adapter.h"
#include "verbs-runtime/mlx5/formats.h"

namespace runtime::mlx5 {

namespace {

constexpr size_t kFirstRegister = 0x800;

size_t offset_of(uint32_t command, uint32_t index = 0) {
  return (command << 8 | index) * kPageSize;
}

// Completions are stamped in nanoseconds, so a difference is all that the wall clock needs.
mlx5_ib_clock_info clock_info() {
  const std::chrono::nanoseconds wall = std::chrono::system_clock::now().time_since_epoch();
  return {.nsec = static_cast<uint64_t>(wall.count()),
          .cycles = static_cast<uint64_t>(now()),
          .mult = 1,
          .mask = (uint64_t{1} << kAdapter.limits.timestamp_bits) - 1,
          .overflow_period = uint64_t{1} << (kAdapter.limits.timestamp_bits - 2)};
}

}  // namespace

Uars::Uars(Fabric& fabric)
    : Doorbells(fabric), file_("uverbs0", offset_of(MLX5_IB_MMAP_CLOCK_INFO, 1)) {
  const mlx5_ib_clock_info info = clock_info();
  std::memcpy(static_cast<char*>(file_.start()) + offset_of(MLX5_IB_MMAP_CLOCK_INFO), &info,
              sizeof info);
}

void Uars::choose_size(bool small) {
  size_ = small ? kSmallUar : kPageSize;
  watch_page(kCommonOffset);
}

void Uars::watch_page(size_t offset) {
  for (size_t uar = offset; uar < offset + kPageSize; uar += size_) {
    if (std::ranges::count(offsets_, uar) == 0) offsets_.push_back(uar);
  }
}

void Uars::watch_uncached_page() {
  watch_page(offset_of(MLX5_IB_MMAP_NC_PAGE));
}

void Uars::watch_dynamic_register(uint32_t index) {
  watch_page(offset_of(MLX5_IB_MMAP_ALLOC_WC, index / kRegisters / in_a_page()));
}

// BlueFlame copies a whole entry to a register, and a plain doorbell its first 8 bytes. Either may
// be half overwritten, so only the QP's number is taken from there.
Doorbells::Rung Uars::take_rings() {
  Rung rung;
  static_assert(sizeof rung.qpns / sizeof rung.qpns[0] == size_t{2} * kRegisters);
  for (const size_t uar : offsets_) {
    if (const uint64_t ring = be64toh(file_.take<uint64_t>(uar + kCqDoorbell))) {
      rung.cqn = ring & kLow24;
      rung.arming = arming_of(ring >> 32);
    }
    size_t half = uar + kFirstRegister;
    for (uint32_t& qpn : rung.qpns) {
      // An entry without a number is still a reason to search.
      if (const auto word = file_.take<uint32_t>(half + offsetof(ControlSegment, qpn)))
        qpn = std::max(be32toh(word) >> 8, 1U);
      half += kRegisterSize / 2;
    }
  }
  return rung;
}

}  // namespace runtime::mlx5
