// Stacks as the program would have them without the tool's preload.
#pragma once

#include "vg-uverbs/base/program_memory.h"

namespace uverbscheck {

// Frames in this code are left out of every recorded stack, so that Memcheck's reports read the
// same and suppressions written for Memcheck still match.
void hide_frames_in(Range code);

// While one lives, errors are recorded with its stack. It is for what a peer has done, since the
// place where the program happens to be means nothing then.
class BorrowedStack {
 public:
  explicit BorrowedStack(ExeContext* stack);
  ~BorrowedStack();
};

inline ExeContext* current_stack(ThreadId tid) {
  return VG_(record_ExeContext)(tid, 0);
}

}  // namespace uverbscheck
