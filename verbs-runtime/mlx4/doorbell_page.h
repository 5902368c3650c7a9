// SPDX-License-Identifier: GPL-2.0-or-later
// One page, with a word for the last QP that was posted to and one for the last CQ that was armed.
#pragma once

#include "verbs-runtime/device/doorbells.h"

namespace runtime::mlx4 {

class DoorbellPage final : public Doorbells {
 public:
  explicit DoorbellPage(Fabric& fabric);
  ~DoorbellPage() override;

  const Fd& file() const override { return file_; }

 private:
  Rung take_rings() override;
  uint32_t take(size_t offset);

  Fd file_;
  uint32_t* words_;
};

}  // namespace runtime::mlx4
