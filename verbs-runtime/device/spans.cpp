// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/spans.h"

#include "verbs-runtime/device/carrying.h"

namespace runtime {

namespace {

// Makes one transfer for each run of spans in the same memory. The last `tail` bytes get a range of
// their own.
template <class Transfer>
bool transfer_runs(std::span<const Span> spans, uint64_t length, uint64_t tail, Transfer transfer) {
  constexpr size_t kRangesAtOnce = 64;
  for (uint64_t done = 0; !spans.empty();) {
    const Span& first = spans.front();
    iovec ranges[kRangesAtOnce + 1];
    size_t count = 0, size = 0;
    do {
      const Span& span = spans.front();
      const uint64_t offset = done + size, tail_offset = length - std::min(tail, length);
      const bool split = offset < tail_offset && tail_offset < offset + span.length;
      const uint64_t front = split ? tail_offset - offset : span.length;
      ranges[count++] = range(span.address, front);
      if (split) ranges[count++] = range(span.address + front, span.length - front);
      size += span.length;
      spans = spans.subspan(1);
    } while (count < kRangesAtOnce && !spans.empty() && spans.front().memory == first.memory &&
             !first.held && !spans.front().held);
    if (transfer(first, std::span<const iovec>(ranges, count), done, size) != size) return false;
    done += size;
  }
  return true;
}

}  // namespace

uint64_t length_of(std::span<const Span> spans) {
  uint64_t length = 0;
  for (const Span& span : spans) length += span.length;
  return length;
}

Spans slice(const Spans& spans, uint64_t offset, uint64_t length) {
  Spans parts;
  for (Span span : spans) {
    const uint64_t skipped = std::min(offset, span.length);
    offset -= skipped;
    span.address += skipped;
    if (span.held) span.held += skipped;
    span.length = std::min(length, span.length - skipped);
    length -= span.length;
    if (span.length != 0) parts.push_back(span);
  }
  return parts;
}

Spans held_in(Bytes bytes, Spans spans) {
  for (Span& span : spans) {
    span.held = bytes.data();
    bytes = bytes.subspan(span.length);
  }
  return spans;
}

bool fetch(std::span<const Span> from, uint8_t* into) {
  return transfer_runs(from, length_of(from), 0,
                       [&](const Span& first, auto ranges, size_t done, size_t size) {
                         if (!first.held) return first.memory->gather(ranges, into + done, size);
                         std::copy_n(first.held, size, into + done);
                         return size;
                       });
}

bool place(Bytes bytes, const Spans& to) {
  constexpr size_t kTail = sizeof(uint64_t);
  return transfer_runs(to, bytes.size(), kTail,
                       [&](const Span& first, auto ranges, size_t done, size_t size) {
                         return first.memory->scatter(ranges, bytes.data() + done, size);
                       });
}

Fault copy(const Spans& from, const Spans& to) {
  alignas(kPageSize) static uint8_t bounce[128 * 1024];  // stays in the cache
  const uint64_t length = length_of(from);
  for (uint64_t done = 0; done < length; done += sizeof bounce) {
    const size_t size = std::min(length - done, sizeof bounce);
    const Spans source = slice(from, done, size), destination = slice(to, done, size);
    const bool fits = length_of(destination) == size;
    const bool fetched = fits && concerns_a_tool(source, destination)
                             ? fetch_and_announce(source, bounce, destination)
                             : fetch(source, bounce);
    if (!fetched) return Fault::kSource;
    if (!fits || !place({bounce, size}, destination)) return Fault::kDestination;
  }
  return Fault::kNone;
}

std::vector<uint8_t> contents(const Spans& spans) {
  std::vector<uint8_t> bytes(length_of(spans));
  if (!fetch(spans, bytes.data())) bytes.clear();
  return bytes;
}

}  // namespace runtime
