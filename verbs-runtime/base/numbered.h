// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <map>

#include "verbs-runtime/base/error.h"

namespace runtime {

// Objects by a number that the device hands out. Numbers go round, so that a stale one
// finds nothing for as long as possible.
template <class T>
class Numbered {
 public:
  Numbered(uint32_t first, uint32_t end) : first_(first), end_(end), next_(first) {}

  uint32_t add(T* object) {
    require(objects_.size() < end_ - first_, ENOMEM);
    for (;;) {
      const uint32_t number = next_;
      next_ = number + 1 == end_ ? first_ : number + 1;
      if (objects_.emplace(number, object).second) return number;
    }
  }
  void remove(uint32_t number) { objects_.erase(number); }

  T* find(uint32_t number) const {
    const auto found = objects_.find(number);
    return found == objects_.end() ? nullptr : found->second;
  }

 private:
  uint32_t first_, end_, next_;
  std::map<uint32_t, T*> objects_;
};

}  // namespace runtime
