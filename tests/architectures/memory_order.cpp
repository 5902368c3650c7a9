// The device on a weakly ordered processor, where only a fence puts one access before another.
// Emulators and x86-64 keep the order anyway, so this looks at what the device asks for.

#include <map>

#include "tests/support/cases.h"
#include "verbs-runtime/device/burst.h"
#include "verbs-runtime/device/keys.h"
#include "verbs-runtime/mellanox/receive_ring.h"
#include "verbs-runtime/mlx4/completion_ring.h"
#include "verbs-runtime/mlx4/send_ring.h"
#include "verbs-runtime/mlx5/completion_ring.h"
#include "verbs-runtime/mlx5/send_ring.h"
#include "verbs-runtime/shadow/shadow.h"

using namespace runtime;

namespace {

constexpr uint64_t kRecord = 0x1000, kRing = 0x2000, kData = 0x4000, kStates = 0x8000;
constexpr uint32_t kSlots = 16;

// Notes for each byte how many fences went before each access to it.
class WeakMemory : public Memory {
 public:
  explicit WeakMemory(bool keeps_order = false) : Memory(keeps_order) {}

  bool mapped(uint64_t, uint64_t, bool) override { return true; }
  uint32_t process() const override { return 1; }

  template <class T>
  void set(uint64_t address, T value) {
    std::memcpy(&bytes_[address], &value, sizeof value);
  }
  // Whether the latest access to each of these bytes is sure to precede that to the one at `later`.
  bool precede(uint64_t start, size_t length, uint64_t later) const {
    for (uint64_t address = start; address < start + length; ++address) {
      if (address != later && latest(address) >= latest(later)) return false;
    }
    return true;
  }
  int latest(uint64_t address) const { return accesses.at(address).back(); }

  std::map<uint64_t, std::vector<int>> accesses;
  int calls = 0, fences = 0;

 private:
  template <class Visit>
  size_t transfer(std::span<const iovec> ranges, Visit visit) {
    ++calls;
    size_t done = 0;
    for (const iovec& part : ranges) {
      const auto start = reinterpret_cast<uint64_t>(part.iov_base);
      for (uint64_t address = start; address < start + part.iov_len; ++address) {
        accesses[address].push_back(fences);
        visit(bytes_.at(address), done++);
      }
    }
    return done;
  }
  size_t read_ranges(std::span<const iovec> ranges, void* into, size_t) override {
    return transfer(ranges,
                    [=](uint8_t byte, size_t at) { static_cast<uint8_t*>(into)[at] = byte; });
  }
  size_t write_ranges(std::span<const iovec> ranges, const void* from, size_t) override {
    return transfer(
        ranges, [=](uint8_t& byte, size_t at) { byte = static_cast<const uint8_t*>(from)[at]; });
  }
  void fence() override { ++fences; }

  std::vector<uint8_t> bytes_ = std::vector<uint8_t>(0x10000);
};

void deliver(Memory& memory, uint64_t address, size_t length, uint32_t access) {
  const std::vector<uint8_t> message(length, 1);
  CHECK(place(message,
              {{.memory = &memory, .address = address, .length = length, .access = access}}));
}

// Three entries, of which the last wraps around.
void check_completions(WeakMemory& memory, CompletionRing& ring) {
  const size_t size = ring.entry_size();
  const uint64_t first = kRing + (kSlots - 2) * size, owner = first + size - 1;
  deliver(memory, kData, 100, kLocalWrite);
  CHECK(ring.write(kSlots - 2, std::vector<Completion>(3)));
  CHECK(memory.precede(kData, 100, owner));
  CHECK(memory.precede(first, 2 * size, owner));
  CHECK(memory.precede(kRing, size, owner));
  // Or a client that arms meanwhile could find no entry, and get no event either.
  CHECK(ring.progress(kSlots + 1).has_value());
  CHECK(memory.accesses[kRecord].front() > memory.latest(owner));
}

bool was_read_twice_in_turn(WeakMemory& memory, uint64_t address) {
  const std::vector<int>& reads = memory.accesses[address];
  return reads.size() == 2 && reads[0] < reads[1];
}

}  // namespace

CASE(an_mlx4_completion_is_handed_over_last) {
  const auto memory = std::make_shared<WeakMemory>();
  mlx4::Completions ring({memory, kRing, kRecord}, kSlots, true);
  check_completions(*memory, ring);
}

CASE(an_mlx5_completion_is_handed_over_last) {
  for (const uint32_t size : {64, 128}) {
    const auto memory = std::make_shared<WeakMemory>();
    mlx5::Completions ring({memory, kRing, kRecord}, kSlots, size, 1);
    check_completions(*memory, ring);
  }
}

CASE(the_end_of_each_write_of_a_burst_lands_after_all_before_it) {
  constexpr size_t kLength = 40, kTail = 8, kWrites = 4;
  WeakMemory memory;
  {
    const Burst burst;
    for (size_t index = 0; index < kWrites; ++index)
      deliver(memory, kData + index * kLength, kLength, kRemoteWrite);
  }
  for (size_t end = kLength; end <= kWrites * kLength; end += kLength)
    CHECK(memory.precede(kData, end - kTail, kData + end - kTail));
}

CASE(a_write_lands_after_the_sends_that_were_held_back) {
  WeakMemory memory;
  {
    const Burst burst;
    for (const uint64_t offset : {0, 64}) deliver(memory, kData + offset, 64, kLocalWrite);
    deliver(memory, kData + 128, 8, kRemoteWrite);
  }
  CHECK(memory.precede(kData, 128, kData + 128));
}

CASE(an_mlx4_request_is_read_after_its_owner_bit) {
  const auto memory = std::make_shared<WeakMemory>();
  mlx4::Sends ring(memory, 4, 6, true);
  ring.move_to(kRing);
  CHECK(ring.fetch().requests != 0);
  CHECK(was_read_twice_in_turn(*memory, kRing));
}

CASE(an_mlx5_request_is_read_after_the_count) {
  const auto memory = std::make_shared<WeakMemory>();
  mlx5::Sends ring({memory, kRing, kRecord}, kSlots, true);
  memory->set(ring.telltale_address(), htobe32(1));
  CHECK_EQ(ring.fetch().requests, 1);
  CHECK(was_read_twice_in_turn(*memory, ring.telltale_address()));
  CHECK(memory->precede(ring.telltale_address(), sizeof(uint32_t), kRing));
}

CASE(a_receive_is_read_after_the_count) {
  const auto memory = std::make_shared<WeakMemory>();
  mellanox::Receives ring({memory, kRing, kRecord}, kSlots, 1, mellanox::Receives::Header::kNone);
  memory->set(kRecord, htobe32(1));
  ReceiveRequest request;
  CHECK_EQ(ring.take(request), ReceiveRing::Taken::kEntry);
  CHECK(was_read_twice_in_turn(*memory, kRecord));
  CHECK(memory->precede(kRecord, sizeof(uint32_t), kRing));
}

CASE(a_shadow_is_read_after_its_data) {
  const auto memory = std::make_shared<WeakMemory>();
  memory->set(kRecord, kStates);
  Shadow shadow(memory, {.directory = kRecord, .directory_entries = 1, .tracks_definedness = 1});
  // The second time, it knows the shadow's page.
  for (int round = 0; round < 2; ++round) {
    uint8_t data[64];
    Definedness found;
    CHECK(shadow.read(kData, sizeof data, found, data) != Shadow::Found::kFault);
    CHECK(memory->precede(kData, sizeof data, kRecord));
    CHECK(memory->precede(kRecord, sizeof kStates, kStates + kData / 4));
  }
}

CASE(a_processor_that_keeps_the_order_gets_no_fence_and_no_further_call) {
  const auto memory = std::make_shared<WeakMemory>(true);
  mlx5::Completions completions({memory, kRing, kRecord}, kSlots, 64, 1);
  mlx5::Sends sends({memory, kRing, kRecord}, kSlots, true);
  const auto calls_of = [&](auto action) {
    const int before = memory->calls;
    action();
    return memory->calls - before;
  };
  CHECK_EQ(calls_of([&] { completions.write(0, std::vector<Completion>(3)); }), 1);
  CHECK_EQ(calls_of([&] { sends.fetch(); }), 1);
  CHECK_EQ(calls_of([&] { deliver(*memory, kData, 100, kRemoteWrite); }), 1);
  CHECK_EQ(memory->fences, 0);
}
