// SPDX-License-Identifier: GPL-2.0-or-later
// The data of some packets. It stays in the sender's memory unless the packets are held up.
#pragma once

#include <memory>

#include "verbs-runtime/device/spans.h"

namespace runtime {

class Payload {
 public:
  Payload() = default;
  Payload(Spans source) : source_(std::move(source)), length_(length_of(source_)) {}

  uint64_t length() const { return length_; }
  Payload part(uint64_t offset, uint64_t length) const;
  // Copies the bytes and their definedness, after which their memory may change or go. `reader` is
  // the process that they are for. False on a fault.
  [[nodiscard]] bool keep(uint32_t reader);

  // `to` has the same length.
  Fault place(const Spans& to) const;
  // Empty on a fault.
  std::vector<uint8_t> bytes() const;

 private:
  struct Copy;

  Spans source_;
  uint64_t length_ = 0;
  std::shared_ptr<const Copy> copy_;
  uint64_t offset_ = 0;  // in the copy
};

}  // namespace runtime
