// SPDX-License-Identifier: GPL-2.0-or-later
// Saves system calls on the data of requests that were fetched together. Their sources belong to
// the device, so one read serves all that lie in it. Short writes are held back and made in one
// call.
#pragma once

#include <functional>

#include "verbs-runtime/device/spans.h"

namespace runtime {

// One at a time. While there is none, each access goes straight to the memory.
class Burst {
 public:
  // It stays in the cache.
  static constexpr size_t kLongestPart = size_t{128} * 1024;

  Burst();
  Burst(const Burst&) = delete;
  ~Burst();

  // For kLongestPart bytes. What read() returns is in the same place.
  static uint8_t* room();
  // Null on a fault.
  static const uint8_t* read(const Span& source);
  // Must precede any other way of reading them.
  static void prepare_to_read(std::span<const Span> sources);
  // For when more requests are fetched, whose data may be newer.
  static void forget_sources();

  // The ranges lie in the memory of `first`. False on a fault, which is never put off.
  static bool write(const Span& first, std::span<const iovec> ranges, Bytes bytes);
  // For what need not be done for each request. The action must not put off another.
  static void put_off(std::function<void()> action);
  // Does all that is held back or put off. It must precede completions and events.
  static void settle();
};

}  // namespace runtime
