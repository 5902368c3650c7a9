// SPDX-License-Identifier: GPL-2.0-or-later
// A client's memory. Every access can fail.
#pragma once

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <span>

#include "verbs-runtime/base/error.h"

namespace runtime {

using Bytes = std::span<const uint8_t>;
// The running kernel's.
inline const uint64_t kPageSize = getpagesize();
constexpr uint64_t kSmallestPage = 4096;

// Whether a processor's loads, and its stores, take effect for the others in their order.
#ifdef __x86_64__
constexpr bool kProcessorKeepsOrder = true;
#else
constexpr bool kProcessorKeepsOrder = false;
#endif

inline uint64_t page_of(uint64_t address) {
  return address & ~(kPageSize - 1);
}

inline uint64_t end_of_page(uint64_t end) {
  return page_of(end + kPageSize - 1);
}

inline iovec range(uint64_t address, size_t length) {
  return {reinterpret_cast<void*>(address), length};
}

class Shadow;

class Memory {
 public:
  static constexpr size_t kMaxRanges = 1024;

  explicit Memory(bool keeps_order = kProcessorKeepsOrder) : keeps_order_(keeps_order) {}
  virtual ~Memory() = default;

  // These stop at the first range that faults, and return the bytes moved. For the client, each
  // call comes after all that the device did before it, but its ranges may come in any order.
  size_t gather(std::span<const iovec> ranges, void* into, size_t total) {
    if (!keeps_order_) fence();
    return read_ranges(ranges, into, total);
  }
  size_t scatter(std::span<const iovec> ranges, const void* from, size_t total) {
    if (!keeps_order_) fence();
    return write_ranges(ranges, from, total);
  }
  // The same, where the order matters. They take several calls, unless one keeps it.
  size_t gather_in_order(std::span<const iovec> ranges, void* into, size_t total);
  size_t scatter_last_range_last(std::span<const iovec> ranges, const void* from, size_t total);
  bool keeps_order() const { return keeps_order_; }

  // Whether a kernel could pin these pages.
  virtual bool mapped(uint64_t address, uint64_t length, bool writable) = 0;
  // False once the process has ended or run another program.
  virtual bool alive() { return true; }
  // The same, but never from an earlier look.
  virtual bool alive_now() { return true; }
  virtual uint32_t process() const = 0;

  bool read(uint64_t address, void* into, size_t length) {
    const iovec whole = range(address, length);
    return length == 0 || gather({&whole, 1}, into, length) == length;
  }
  bool write(uint64_t address, const void* from, size_t length) {
    const iovec whole = range(address, length);
    return length == 0 || scatter({&whole, 1}, from, length) == length;
  }
  // For a counter that the client may be updating. The kernel can copy it a byte at a time, so only
  // two equal copies show a value that it really had. A client that never rests gets the last.
  template <class T>
  bool read_steady(uint64_t address, T& value) {
    constexpr int kAttempts = 64;
    const iovec twice[] = {range(address, sizeof value), range(address, sizeof value)};
    T copies[2];
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
      if (gather_in_order(twice, copies, sizeof copies) != sizeof copies) return false;
      if (std::memcmp(&copies[0], &copies[1], sizeof value) == 0) break;
    }
    value = copies[1];
    return true;
  }

  // For commands: these refuse with EFAULT.
  void copy_in(uint64_t address, void* into, size_t length) {
    require(read(address, into, length), EFAULT, "The device cannot read {} at {x}",
            Count{length, "byte"}, address);
  }
  void copy_out(uint64_t address, const void* from, size_t length) {
    require(write(address, from, length), EFAULT, "The device cannot write {} at {x}",
            Count{length, "byte"}, address);
  }
  template <class T>
  T load(uint64_t address) {
    T value;
    copy_in(address, &value, sizeof value);
    return value;
  }
  template <class T>
  void store(uint64_t address, const T& value) {
    copy_out(address, &value, sizeof value);
  }
  // The value, cut to fit or followed by zeros.
  template <class T>
  void store_padded(uint64_t address, size_t room, const T& value) {
    static constexpr uint8_t kZeros[kSmallestPage] = {};
    copy_out(address, &value, std::min(room, sizeof value));
    for (size_t done = sizeof value; done < room; done += sizeof kZeros) {
      copy_out(address + done, kZeros, std::min(sizeof kZeros, room - done));
    }
  }
  bool is_clear(uint64_t address, size_t length) {
    uint8_t block[kSmallestPage];
    for (size_t done = 0; done < length; done += sizeof block) {
      const size_t size = std::min(sizeof block, length - done);
      if (!read(address + done, block, size)) return false;
      if (std::any_of(block, block + size, [](uint8_t byte) { return byte != 0; })) return false;
    }
    return true;
  }

  // Null unless the process runs under the tool.
  Shadow* shadow = nullptr;
  // What Linux counts as the process's pinned_vm.
  uint64_t pinned_pages = 0;

 private:
  virtual size_t read_ranges(std::span<const iovec> ranges, void* into, size_t total) = 0;
  virtual size_t write_ranges(std::span<const iovec> ranges, const void* from, size_t total) = 0;
  // The kernel copies on our own processor, so this orders its accesses too.
  virtual void fence() { std::atomic_thread_fence(std::memory_order_seq_cst); }

  bool keeps_order_;
};

}  // namespace runtime
