// Finds things by the addresses that they cover, which may overlap.
#pragma once

#include "vg-uverbs/base/containers.h"
#include "vg-uverbs/base/program_memory.h"

namespace uverbscheck {

// T has a `serial`, and a `range` that is not empty and does not wrap around. Ranges are grouped by
// their size's power of two, which bounds how far before an address one that covers it can start.
template <typename T>
class RangeIndex {
 public:
  void add(T* item) {
    index_.add(key_of(*item), item);
    ++counts_[group_of(*item)];
    groups_ |= ULong{1} << group_of(*item);
  }

  void remove(const T* item) {
    index_.remove(key_of(*item), item);
    if (--counts_[group_of(*item)] == 0) groups_ &= ~(ULong{1} << group_of(*item));
  }

  // Calls visit(item, the part of `wanted` that it covers).
  template <typename Visit>
  void for_each_overlap(Range wanted, Visit visit) const {
    for (ULong groups = wanted.size ? groups_ : 0; groups; groups &= groups - 1) {
      const UWord group = __builtin_ctzll(groups);
      const ULong longest = (ULong{2} << group) - 1, last = wanted.end() - 1;
      T* item =
          index_.first_between({group, wanted.start - VG_MIN(wanted.start, longest)}, 0, last);
      for (; item; item = index_.first_between(key_of(*item), item->serial + 1, last)) {
        if (const Range shared = item->range.overlap(wanted); shared.size) visit(*item, shared);
      }
    }
  }

 private:
  static UWord group_of(const T& item) { return 63 - __builtin_clzll(item.range.size); }
  static typename Index<T>::Key key_of(const T& item) { return {group_of(item), item.range.start}; }

  Index<T> index_;
  UInt counts_[64] = {};
  ULong groups_ = 0;
};

}  // namespace uverbscheck
