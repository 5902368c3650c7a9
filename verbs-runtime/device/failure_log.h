// SPDX-License-Identifier: GPL-2.0-or-later
// The reasons for an object's failures, kept until its owner asks for them.
#pragma once

#include <algorithm>

#include "verbs-runtime/base/reason.h"

namespace runtime {

class FailureLog {
 public:
  void add(uint32_t code, const Reason& reason) {
    // Only a tool ever asks.
    constexpr size_t kMostKept = 64;
    if (entries_.size() == kMostKept) entries_.erase(entries_.begin());
    entries_.push_back({code, reason});
  }
  void clear() { entries_.clear(); }

  // Removes the oldest with this code.
  std::optional<Reason> take(uint32_t code) {
    const auto found = std::ranges::find(entries_, code, &Entry::code);
    if (found == entries_.end()) return std::nullopt;
    const Reason reason = found->reason;
    entries_.erase(found);
    return reason;
  }

 private:
  struct Entry {
    uint32_t code;
    Reason reason;
  };

  std::vector<Entry> entries_;
};

}  // namespace runtime
