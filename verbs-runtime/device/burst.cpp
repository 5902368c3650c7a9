// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/burst.h"

#include <utility>

#include "verbs-runtime/device/keys.h"

namespace runtime {

namespace {

// Past this a system call costs little beside the copy.
constexpr size_t kShort = 2048;

// Bytes of one client.
struct Area {
  const Memory* memory = nullptr;
  uint64_t start = 0, end = 0;

  bool covers(const Area& other) const {
    return memory == other.memory && start <= other.start && other.end <= end;
  }
  bool overlaps(const Area& other) const {
    return memory == other.memory && start < other.end && other.start < end;
  }
};

Area area_of(const Span& span) {
  return {span.memory, span.address, span.address + span.length};
}

Area area_of(const Memory& memory, const iovec& part) {
  const auto start = reinterpret_cast<uint64_t>(part.iov_base);
  return {&memory, start, start + part.iov_len};
}

// Writes that are held back, all for one client.
class HeldWrites {
 public:
  bool overlap(const Area& area) const { return hull_.overlaps(area); }

  void add(Memory& memory, std::span<const iovec> ranges, Bytes bytes, bool is_polled) {
    constexpr size_t kMostBytes = size_t{64} * 1024;
    if (&memory != memory_ || ranges_.size() + ranges.size() > Memory::kMaxRanges ||
        bytes_.size() >= kMostBytes)
      land();
    memory_ = &memory;
    for (const iovec& part : ranges) {
      const Area area = area_of(memory, part);
      if (ranges_.empty()) hull_ = area;
      hull_ = {&memory, std::min(hull_.start, area.start), std::max(hull_.end, area.end)};
      // Each range costs a walk of the page tables. But within one there is no order, so the end of
      // a message that may be polled starts a new one.
      const bool is_signal = is_polled && &part == &ranges.back();
      if (!is_signal && !ranges_.empty() && area_of(memory, ranges_.back()).end == area.start) {
        ranges_.back().iov_len += part.iov_len;
      } else {
        ranges_.push_back(part);
      }
    }
    bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
  }

  // A page can only fault if it was unmapped while its requests ran. Then the write is lost without
  // an error, as it is in a page that hardware has pinned.
  void land() {
    std::span<const iovec> ranges = ranges_;
    for (Bytes rest = bytes_; !ranges.empty();) {
      const size_t moved = memory_->scatter(ranges, rest.data(), rest.size());
      size_t passed = 0;
      for (; !ranges.empty() && passed <= moved; ranges = ranges.subspan(1))
        passed += ranges.front().iov_len;
      rest = rest.subspan(passed);
    }
    ranges_.clear();
    bytes_.clear();
    hull_ = {};
  }

 private:
  Memory* memory_ = nullptr;
  std::vector<iovec> ranges_;
  std::vector<uint8_t> bytes_;
  Area hull_;
};

alignas(kSmallestPage) uint8_t bounce[Burst::kLongestPart];

struct BurstState {
  bool is_on = false, has_read = false;
  Area buffered;
  // Pages that the burst has written, and so can write again.
  std::vector<Area> writable;
  HeldWrites held;
  std::vector<std::function<void()>> put_off;
} the_burst;

bool is_known_writable(const Area& area) {
  return std::ranges::any_of(the_burst.writable,
                             [&](const Area& pages) { return pages.covers(area); });
}

void note_writable(const Area& area) {
  constexpr size_t kMostKept = 16;
  if (!the_burst.is_on || is_known_writable(area)) return;
  if (the_burst.writable.size() == kMostKept) the_burst.writable.erase(the_burst.writable.begin());
  the_burst.writable.push_back({area.memory, page_of(area.start), end_of_page(area.end)});
}

}  // namespace

Burst::Burst() {
  the_burst.is_on = true;
}

Burst::~Burst() {
  settle();
  forget_sources();
  the_burst.writable.clear();
  the_burst.is_on = false;
}

uint8_t* Burst::room() {
  the_burst.buffered = {};
  return bounce;
}

void Burst::forget_sources() {
  the_burst.buffered = {};
  the_burst.has_read = false;
}

// A READ or an atomic must see every earlier write, and a fenced request must see its answer, under
// whatever address and in whichever process the page is mapped.
void Burst::prepare_to_read(std::span<const Span> sources) {
  for (const Span& source : sources) {
    if (source.held) continue;
    if (source.access != kLocalRead) {
      forget_sources();
      the_burst.writable.clear();
      the_burst.held.land();
    } else if (the_burst.held.overlap(area_of(source))) {
      the_burst.held.land();
    }
  }
}

const uint8_t* Burst::read(const Span& source) {
  Area wanted = area_of(source);
  const bool is_ours = the_burst.is_on && source.access == kLocalRead;
  if (is_ours && the_burst.buffered.covers(wanted))
    return bounce + (wanted.start - the_burst.buffered.start);

  // A second short message suggests that more follow it.
  if (is_ours && std::exchange(the_burst.has_read, true) && source.length <= kShort) {
    const uint64_t ahead = (wanted.end + kSmallestPage - 1) & ~(kSmallestPage - 1);
    wanted.end = std::max(wanted.end, std::min(ahead, source.grant_end));
  }
  Span whole = source;
  whole.length = wanted.end - wanted.start;
  if (!fetch({&whole, 1}, room())) return nullptr;
  if (is_ours) the_burst.buffered = wanted;
  return bounce;
}

bool Burst::write(const Span& first, std::span<const iovec> ranges, Bytes bytes) {
  Memory& memory = *first.memory;
  // A receive holds nothing until its completion, but a program may poll the target of a WRITE.
  const bool is_polled = first.access != kLocalWrite;
  bool can_wait = bytes.size() <= kShort && (memory.keeps_order() || !is_polled);
  for (const iovec& part : ranges) {
    const Area area = area_of(memory, part);
    if (the_burst.buffered.overlaps(area)) the_burst.buffered = {};
    can_wait = can_wait && is_known_writable(area);
  }
  if (can_wait) {
    the_burst.held.add(memory, ranges, bytes, is_polled);
    return true;
  }
  the_burst.held.land();
  const size_t moved = is_polled
                           ? memory.scatter_last_range_last(ranges, bytes.data(), bytes.size())
                           : memory.scatter(ranges, bytes.data(), bytes.size());
  if (moved != bytes.size()) return false;
  for (const iovec& part : ranges) {
    if (part.iov_len != 0) note_writable(area_of(memory, part));
  }
  return true;
}

void Burst::put_off(std::function<void()> action) {
  if (the_burst.is_on) {
    the_burst.put_off.push_back(std::move(action));
  } else {
    action();
  }
}

void Burst::settle() {
  the_burst.held.land();
  for (const auto& action : the_burst.put_off) action();
  the_burst.put_off.clear();
}

}  // namespace runtime
