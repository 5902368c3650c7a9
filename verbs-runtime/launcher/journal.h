// SPDX-License-Identifier: GPL-2.0-or-later
// A signal can cancel a system call that we have already carried out, and the kernel then makes it
// again. The journal tells such a repeat from a new command, and gives it the first one's answer.
#pragma once

#include <vector>

#include "verbs-runtime/base/memory.h"

namespace runtime {

class Journal : public Memory {
 public:
  explicit Journal(Memory& memory) : memory_(memory) {}

  size_t gather(std::span<const iovec> ranges, void* into, size_t total) override;
  size_t scatter(std::span<const iovec> ranges, const void* from, size_t total) override;
  bool mapped(uint64_t address, uint64_t length, bool writable) override {
    return memory_.mapped(address, length, writable);
  }

  struct Access {
    uint64_t address;
    std::vector<uint8_t> bytes;
  };
  struct Record {
    std::vector<Access> reads, writes;

    // If what was read is still there, writes the answer again.
    bool replay(Memory& memory) const;
  };
  Record record;

 private:
  Memory& memory_;
};

}  // namespace runtime
