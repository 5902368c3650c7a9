// SPDX-License-Identifier: GPL-2.0-or-later
// Scatter lists whose keys have been checked, and the copying between them.
#pragma once

#include <vector>

#include "verbs-runtime/base/memory.h"

namespace runtime {

struct Span {
  // Null for bytes that the device has made up.
  Memory* memory;
  uint64_t address;
  uint64_t length;
  // The bytes of a source, if the device holds them already.
  const uint8_t* held = nullptr;
  // The MR that they were reached through, and the right that it took.
  uint32_t region = 0;
  uint32_t access = 0;
  // Where that key's grant ends, which is as far as the device may read ahead.
  uint64_t grant_end = 0;
};
using Spans = std::vector<Span>;

// Such as a routing header.
inline Span own_bytes(Bytes bytes) {
  return {nullptr, 0, bytes.size(), bytes.data()};
}

uint64_t length_of(std::span<const Span> spans);
Spans slice(const Spans& spans, uint64_t offset, uint64_t length);
// The same source, once `bytes` holds its contents.
Spans held_in(Bytes bytes, Spans spans);

enum class Fault { kNone, kSource, kDestination };

bool fetch(std::span<const Span> from, uint8_t* into);
// Fills `to`, and tells no tool. The last bytes land last, for readers that poll them.
bool place(Bytes bytes, const Spans& to);

// Places all of `from`, which must fit, and carries its definedness along.
Fault copy(const Spans& from, const Spans& to);

// Empty on a fault.
std::vector<uint8_t> contents(const Spans& spans);

}  // namespace runtime
