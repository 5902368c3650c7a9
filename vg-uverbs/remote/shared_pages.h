// Heap blocks that share a page with a buffer which peers may write. A peer may write them too, so
// each becomes defined when it is read. Until then its shadow is left alone, and so one that
// nobody wrote is still undefined once the region has gone.
#pragma once

#include "vg-uverbs/base/range_index.h"

namespace uverbscheck {

class SharedPage : public Ranged<SharedPage> {
 public:
  // The range lies within one page, and is not empty.
  static SharedPage* open(Range range);
  void close();

  static void note_allocation(Range block);

  // Defines each block in which an undefined byte has a new value, which only a device can have
  // given it. True if there is, or has been, such a block.
  bool define_changed_blocks();

 private:
  static void define_for_reading(Range read);

  // The contents as last seen follow it in memory.
  UChar* remembered(Addr address) {
    return reinterpret_cast<UChar*>(this + 1) + (address - range.start);
  }
  void remember(Range part) { read_program(part.start, remembered(part.start), part.size); }
  bool has_changed(Range block);
  template <typename Visit>
  void for_each_block(Visit visit) const;

  bool written_;
};

}  // namespace uverbscheck
