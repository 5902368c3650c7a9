// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/spans.h"

#include "verbs-runtime/device/burst.h"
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

bool has_empty_span(const Spans& spans) {
  return std::ranges::any_of(spans, [](const Span& span) { return span.length == 0; });
}

Fault copy_part(const Spans& from, const Spans& to) {
  const size_t size = length_of(from);
  const bool fits = length_of(to) == size;
  const uint8_t* bytes = nullptr;
  if (fits && concerns_a_tool(from, to)) {
    Burst::prepare_to_read(from);
    if (uint8_t* room = Burst::room(); fetch_and_announce(from, room, to)) bytes = room;
  } else if (from.size() == 1) {
    bytes = from[0].held ? from[0].held : Burst::read(from[0]);
  } else if (uint8_t* room = Burst::room(); fetch(from, room)) {
    bytes = room;
  }
  if (!bytes) return Fault::kSource;
  return fits && place({bytes, size}, to) ? Fault::kNone : Fault::kDestination;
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
  Burst::prepare_to_read(from);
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
                         const Bytes part = bytes.subspan(done, size);
                         return Burst::write(first, ranges, part) ? size : 0;
                       });
}

Fault copy(const Spans& from, const Spans& to) {
  const uint64_t length = length_of(from);
  if (length == 0) return Fault::kNone;
  if (length <= Burst::kLongestPart && length == length_of(to) && !has_empty_span(from) &&
      !has_empty_span(to))
    return copy_part(from, to);
  for (uint64_t done = 0; done < length; done += Burst::kLongestPart) {
    const size_t size = std::min(length - done, Burst::kLongestPart);
    const Fault fault = copy_part(slice(from, done, size), slice(to, done, size));
    if (fault != Fault::kNone) return fault;
  }
  return Fault::kNone;
}

std::vector<uint8_t> contents(const Spans& spans) {
  std::vector<uint8_t> bytes(length_of(spans));
  if (!fetch(spans, bytes.data())) bytes.clear();
  return bytes;
}

}  // namespace runtime
