// SPDX-License-Identifier: GPL-2.0-or-later
// Scatter lists whose keys have been checked, and the copying between them.
#pragma once

#include <vector>

#include "verbs-runtime/base/memory.h"

namespace runtime {

struct Span {
  Memory* memory;
  uint64_t address;
  uint64_t length;
};
using Spans = std::vector<Span>;

// Bytes of the device itself, such as inline data.
Span own_bytes(const void* bytes, size_t length);

uint64_t length_of(const Spans& spans);
void drop_front(Spans& spans, uint64_t bytes);

enum class Fault { kNone, kSource, kDestination };

// Copies all of `from`, which must fit. The last bytes land last, for readers that poll them.
Fault copy(const Spans& from, const Spans& to);

// Empty on a fault.
std::vector<uint8_t> contents(const Spans& spans);

// Refuses as the kernel does when it cannot pin these pages.
void require_pinnable(Memory& memory, uint64_t address, uint64_t length, bool writable);

}  // namespace runtime
