// SPDX-License-Identifier: GPL-2.0-or-later
// Fetches a QP's posted work queue entries.
#pragma once

#include <memory>
#include <vector>

#include "verbs-runtime/base/memory.h"

namespace runtime {

class SendQueue {
 public:
  SendQueue(std::shared_ptr<Memory> memory, uint32_t log_size, uint32_t log_stride);

  uint32_t stride() const { return stride_; }
  uint64_t bytes() const { return uint64_t{size_} * stride_; }
  Memory& memory() const { return *memory_; }
  void move_to(uint64_t buffer) { buffer_ = buffer; }
  void reset() { index_ = 0; }

  uint32_t index() const { return index_; }
  uint64_t next_address() const { return buffer_ + uint64_t{index_ & (size_ - 1)} * stride_; }
  // Whether the entry that starts with this word, `ahead` entries on, is ours.
  bool is_posted(uint32_t first_word, uint32_t ahead = 0) const;

  struct Batch {
    Bytes entries;  // whole strides, valid until the next fetch() of any queue
    bool more = false;
    bool fault = false;
  };
  Batch fetch() const;
  void pop() { ++index_; }

 private:
  std::shared_ptr<Memory> memory_;
  uint64_t buffer_ = 0;
  uint32_t size_ = 0, stride_ = 0, index_ = 0;
};

}  // namespace runtime
