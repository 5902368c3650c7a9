// Finds out how much of a driver's answer this kernel writes. Linux 7 fills the whole buffer where
// Linux 6 writes one struct, and distributions backport, so no version number can tell.
//
// For the length of the call, the buffer's undefined bytes hold a mark. Those that the kernel
// leaves alone get their values back.
#pragma once

#include "vg-uverbs/base/program_memory.h"

namespace uverbscheck {

class MarkedOutput {
 public:
  static bool needs_marks(Range buffer);
  // Only for a buffer that needs them.
  void mark(Range buffer);
  // Defines what was written. Does nothing unless there are marks.
  void settle();

 private:
  Range buffer_ = {};
  UChar* before_ = nullptr;
};

}  // namespace uverbscheck
