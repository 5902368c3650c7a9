// SPDX-License-Identifier: GPL-2.0-or-later
// What a context maps from its file: UARs, which are pages of doorbells, and the clock's page.
// An offset is a command and an index, and the file is as sparse as those are.
#pragma once

#include "verbs-runtime/base/memory.h"
#include "verbs-runtime/device/doorbells.h"

namespace runtime::mlx5 {

class Uars final : public Doorbells {
 public:
  // A UAR has two BlueFlame registers, and each has two halves that are written in turn.
  static constexpr uint32_t kRegisters = 2, kRegisterSize = 512;
  // Those that a provider maps one by one, without a command.
  static constexpr uint32_t kDynamicRegisters = 256;
  // Rings are only hints, so all the UARs that a method hands out can be one page.
  static constexpr uint64_t kCommonOffset = 0;

  static constexpr uint32_t kSmallUar = 4096;

  explicit Uars(Fabric& fabric);

  // As in Linux, a page is one UAR, or is full of small ones if the provider knows of those.
  void choose_size(bool small);
  uint32_t size() const { return size_; }
  uint32_t in_a_page() const { return kPageSize / size_; }

  const SharedMemory& page() const override { return file_; }
  // For a provider that chooses the offsets itself.
  void watch_uncached_page();
  void watch_dynamic_register(uint32_t index);

 private:
  Rung take_rings() override;
  void watch_page(size_t offset);

  SharedMemory file_;
  uint32_t size_ = kPageSize;
  // Of each UAR.
  std::vector<size_t> offsets_{kCommonOffset};
};

}  // namespace runtime::mlx5
