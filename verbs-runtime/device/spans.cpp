// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/spans.h"

namespace runtime {

namespace {

class OwnMemory : public Memory {
 public:
  size_t gather(std::span<const iovec> ranges, void* into, size_t total) override {
    auto* next = static_cast<uint8_t*>(into);
    for (const iovec& part : ranges)
      next = std::copy_n(static_cast<const uint8_t*>(part.iov_base), part.iov_len, next);
    return total;
  }
  size_t scatter(std::span<const iovec> ranges, const void* from, size_t total) override {
    const auto* next = static_cast<const uint8_t*>(from);
    for (const iovec& part : ranges) {
      std::memcpy(part.iov_base, next, part.iov_len);
      next += part.iov_len;
    }
    return total;
  }
  bool mapped(uint64_t, uint64_t, bool) override { return true; }
};

class Cursor {
 public:
  explicit Cursor(const Spans& spans) : spans_(spans) {}

  bool read(uint8_t* into, size_t length) {
    return advance(length, 0, [&](Memory& memory, auto ranges, size_t done, size_t size) {
      return memory.gather(ranges, into + done, size);
    });
  }
  bool write(const uint8_t* from, size_t length, size_t tail) {
    return advance(length, tail, [&](Memory& memory, auto ranges, size_t done, size_t size) {
      return memory.scatter(ranges, from + done, size);
    });
  }

 private:
  // Makes one transfer for each run of spans in the same memory; `tail` bytes get a range of their
  // own.
  template <class Transfer>
  bool advance(size_t length, size_t tail, Transfer transfer) {
    constexpr size_t kRangesAtOnce = 64;
    for (size_t done = 0; done < length;) {
      if (index_ == spans_.size()) return false;
      Memory* memory = spans_[index_].memory;
      iovec ranges[kRangesAtOnce];
      size_t count = 0, size = 0;
      while (count < kRangesAtOnce && done + size < length && index_ < spans_.size() &&
             spans_[index_].memory == memory) {
        const Span& span = spans_[index_];
        const size_t left = length - done - size;
        const size_t part = std::min(span.length - offset_, left > tail ? left - tail : left);
        if (part != 0) ranges[count++] = range(span.address + offset_, part);
        size += part;
        offset_ += part;
        if (offset_ == span.length) {
          ++index_;
          offset_ = 0;
        }
      }
      if (size != 0 && transfer(*memory, std::span<const iovec>(ranges, count), done, size) != size)
        return false;
      done += size;
    }
    return true;
  }

  const Spans& spans_;
  size_t index_ = 0;
  uint64_t offset_ = 0;
};

}  // namespace

Span own_bytes(const void* bytes, size_t length) {
  static OwnMemory memory;
  return {&memory, reinterpret_cast<uintptr_t>(bytes), length};
}

uint64_t length_of(const Spans& spans) {
  uint64_t length = 0;
  for (const Span& span : spans) length += span.length;
  return length;
}

void drop_front(Spans& spans, uint64_t bytes) {
  for (Span& span : spans) {
    const uint64_t part = std::min(bytes, span.length);
    span.address += part;
    span.length -= part;
    bytes -= part;
  }
}

Fault copy(const Spans& from, const Spans& to) {
  alignas(kPageSize) static uint8_t bounce[128 * 1024];  // stays in the cache
  constexpr size_t kTail = sizeof(uint64_t);
  Cursor source(from), destination(to);
  for (uint64_t left = length_of(from); left != 0;) {
    const size_t size = std::min(left, sizeof bounce);
    left -= size;
    if (!source.read(bounce, size)) return Fault::kSource;
    if (!destination.write(bounce, size, left == 0 ? kTail : 0)) return Fault::kDestination;
  }
  return Fault::kNone;
}

std::vector<uint8_t> contents(const Spans& spans) {
  std::vector<uint8_t> bytes(length_of(spans));
  if (!Cursor(spans).read(bytes.data(), bytes.size())) bytes.clear();
  return bytes;
}

void require_pinnable(Memory& memory, uint64_t address, uint64_t length, bool writable) {
  const uint64_t first = address & ~(kPageSize - 1);
  const uint64_t end = (address + length + kPageSize - 1) & ~(kPageSize - 1);
  require(address + length >= address && end >= address + length && end != first);
  require((end - first) / kPageSize <= UINT32_MAX);
  require(memory.mapped(first, end - first, writable), EFAULT);
}

}  // namespace runtime
