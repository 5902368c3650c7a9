// Finds things by the addresses that they cover, which may overlap. The time for a short range does
// not depend on how many there are elsewhere.
#pragma once

#include "vg-uverbs/base/program_memory.h"

namespace uverbscheck {

template <typename T>
struct Ranged {
  // While in an index it is not empty, does not wrap around and does not change.
  Range range;
  T* next_in_bucket;
  T** place_in_bucket;
};

// Each level is a grid with cells four times as wide as the one before. An item is filed in the
// first level whose cells could hold it, under the cell where it starts.
template <typename T>
class RangeIndex {
 public:
  bool empty() const { return levels_in_use_ == 0; }

  void add(T* item) {
    const UInt number = level_for(item->range.size);
    Level& level = levels_[number];
    ++level.count;
    levels_in_use_ |= 1U << number;
    if (level.count > level.capacity() / 2 ||
        (level.bits > fewest_bits && level.count < level.capacity() / 16)) {
      refile(level, shift_of(number));
    }
    file(level, shift_of(number), item);
  }

  void remove(T* item) {
    *item->place_in_bucket = item->next_in_bucket;
    if (item->next_in_bucket) item->next_in_bucket->place_in_bucket = item->place_in_bucket;
    const UInt number = level_for(item->range.size);
    if (--levels_[number].count == 0) levels_in_use_ &= ~(1U << number);
  }

  // Any item that overlaps `wanted` and passes the test. The test may remove its own item.
  template <typename Test>
  T* find(Range wanted, Test test) const {
    for (UInt rest = wanted.size ? levels_in_use_ : 0; rest; rest &= rest - 1) {
      const UInt number = __builtin_ctz(rest);
      if (T* found = find_in(levels_[number], shift_of(number), wanted, test)) return found;
    }
    return nullptr;
  }

  // Any item with just this range that passes the test.
  template <typename Test>
  T* find_at(Range range, Test test) const {
    const UInt number = level_for(range.size);
    if (levels_[number].count == 0) return nullptr;
    T* item = levels_[number].bucket(range.start >> shift_of(number));
    while (item && !(item->range == range && test(*item))) item = item->next_in_bucket;
    return item;
  }

  // Calls visit(item, the part of `wanted` that it covers).
  template <typename Visit>
  void for_each_overlap(Range wanted, Visit visit) const {
    find(wanted, [&](T& item) {
      visit(item, item.range.overlap(wanted));
      return false;
    });
  }

 private:
  struct Level {
    T** buckets;
    UInt bits;
    UInt count;

    SizeT capacity() const { return buckets ? SizeT{1} << bits : 0; }
    T*& bucket(Addr cell) const { return buckets[cell * 0x9e3779b97f4a7c15 >> (64 - bits)]; }
  };
  static constexpr UInt level_count = 29, fewest_bits = 4;

  static UInt shift_of(UInt level) { return 6 + 2 * level; }
  // The last level's cells are wider than any address space.
  static UInt level_for(SizeT size) {
    const UInt bits = 64 - __builtin_clzll((size - 1) | 63);
    return VG_MIN((bits - 5) / 2, level_count - 1);
  }

  static void file(Level& level, UInt shift, T* item) {
    T*& first = level.bucket(item->range.start >> shift);
    item->next_in_bucket = first;
    item->place_in_bucket = &first;
    if (first) first->place_in_bucket = &item->next_in_bucket;
    first = item;
  }

  static void refile(Level& level, UInt shift) {
    const Level old = level;
    for (level.bits = fewest_bits; SizeT{1} << level.bits < 3 * SizeT{level.count};) ++level.bits;
    level.buckets =
        static_cast<T**>(VG_(calloc)("uverbscheck", SizeT{1} << level.bits, sizeof(Addr)));
    for (SizeT i = 0; i < old.capacity(); ++i) {
      for (T *item = old.buckets[i], *next; item; item = next) {
        next = item->next_in_bucket;
        file(level, shift, item);
      }
    }
    if (old.buckets) VG_(free)(old.buckets);
  }

  template <typename Test>
  static T* find_in(const Level& level, UInt shift, Range wanted, Test& test) {
    const Addr own_cell = wanted.start >> shift, first = own_cell - (own_cell > 0);
    const SizeT cells = ((wanted.end() - 1) >> shift) - first + 1;
    const bool by_cell = cells < level.capacity();
    for (SizeT i = 0; i < (by_cell ? cells : level.capacity()); ++i) {
      for (T *item = by_cell ? level.bucket(first + i) : level.buckets[i], *next; item;
           item = next) {
        next = item->next_in_bucket;
        if (by_cell && item->range.start >> shift != first + i) continue;
        if (item->range.overlap(wanted).size && test(*item)) return item;
      }
    }
    return nullptr;
  }

  Level levels_[level_count] = {};
  UInt levels_in_use_ = 0;
};

}  // namespace uverbscheck
