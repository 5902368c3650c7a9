// The kernel copies a client's counter a byte at a time, and the client may store in between.

#include "tests/support/cases.h"
#include "verbs-runtime/mellanox/receive_ring.h"

using namespace runtime;

namespace {

constexpr uint64_t kRecord = 0x1000, kBuffer = 0x2000;

// All zeros but for the count of receives, which goes up by one before a chosen byte is read.
struct TearingMemory : Memory {
  size_t read_ranges(std::span<const iovec> ranges, void* into, size_t total) override {
    auto* next = static_cast<uint8_t*>(into);
    for (const iovec& part : ranges) {
      for (size_t byte = 0; byte < part.iov_len; ++byte) {
        const bool in_record = reinterpret_cast<uintptr_t>(part.iov_base) == kRecord;
        if (in_record && bytes_until_store-- == 0) ++count;
        *next++ = in_record ? count >> 8 * (3 - byte) : 0;
      }
    }
    return total;
  }
  size_t write_ranges(std::span<const iovec>, const void*, size_t) override { return 0; }
  bool mapped(uint64_t, uint64_t, bool) override { return true; }
  uint32_t process() const override { return 1; }

  uint32_t count = 0;
  int bytes_until_store = -1;
};

}  // namespace

CASE(a_count_that_carries_while_it_is_read_is_not_misread) {
  for (int byte = 0; byte < 8; ++byte) {
    const auto memory = std::make_shared<TearingMemory>();
    mellanox::Receives queue({memory, kBuffer, kRecord}, 16, 1, mellanox::Receives::Header::kNone);
    ReceiveRequest entry;
    for (memory->count = 1; memory->count < 0xff; ++memory->count) {
      CHECK_EQ(queue.take(entry), ReceiveRing::Taken::kEntry);
    }
    memory->bytes_until_store = byte;
    CHECK_EQ(queue.take(entry), ReceiveRing::Taken::kEntry);
    CHECK_EQ(queue.take(entry), ReceiveRing::Taken::kEntry);
    CHECK_EQ(queue.take(entry), ReceiveRing::Taken::kEmpty);
  }
}
