// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "verbs-runtime/base/error.h"

namespace runtime {

// At most `capacity` objects, with numbers from `first` up to `end`.
struct Numbering {
  uint32_t first, end, capacity;
};

// Objects by a number that the device hands out. Numbers go round, so that a stale one
// finds nothing for as long as possible.
template <class T>
class Numbered {
 public:
  // `what` names the objects, for a refusal.
  Numbered(uint32_t first, uint32_t end, const char* what)
      : Numbered(Numbering{first, end, end - first}, what) {}
  Numbered(Numbering range, const char* what)
      : first_(range.first),
        end_(range.end),
        capacity_(range.capacity),
        next_(range.first),
        what_(what) {}

  uint32_t add(T* object) {
    require(objects_.size() < capacity_, ENOMEM,
            "The device has its limit of {} {}, counted over all processes", capacity_, what_);
    for (;;) {
      const uint32_t number = next_;
      next_ = number + 1 == end_ ? first_ : number + 1;
      if (objects_.emplace(number, object).second) return number;
    }
  }
  void remove(uint32_t number) { objects_.erase(number); }
  bool empty() const { return objects_.empty(); }

  T* find(uint32_t number) const {
    const auto found = objects_.find(number);
    return found == objects_.end() ? nullptr : found->second;
  }
  // By rising number.
  std::vector<T*> all() const {
    std::vector<T*> objects;
    objects.reserve(objects_.size());
    for (const auto& entry : objects_) objects.push_back(entry.second);
    return objects;
  }

 private:
  uint32_t first_, end_, capacity_, next_;
  const char* what_;
  std::map<uint32_t, T*> objects_;
};

// An object's entry in such a table, for as long as the object lives.
template <class T>
class Number {
 public:
  Number(Numbered<T>& table, T* object) : table_(table), value_(table.add(object)) {}
  Number(const Number&) = delete;
  ~Number() { table_.remove(value_); }

  operator uint32_t() const { return value_; }

 private:
  Numbered<T>& table_;
  uint32_t value_;
};

}  // namespace runtime
