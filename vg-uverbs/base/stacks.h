// Stacks as the program would have them without the tool's preload.
#pragma once

#include "vg-uverbs/base/program_memory.h"

namespace uverbscheck {

// Frames in this code are left out of every recorded stack, so that Memcheck's reports read the
// same and suppressions written for Memcheck still match.
void hide_frames_in(Range polling_code, Range other_code);

// Whether the thread is in a provider's polling function.
bool is_polling(ThreadId tid);

// While one lives, errors are recorded with its stack. It is for what a peer has done, since the
// place where the program happens to be means nothing then.
class BorrowedStack {
 public:
  explicit BorrowedStack(ExeContext* stack);
  ~BorrowedStack();
};

// Valgrind's 12 frames can all lie in the libraries between the program and the kernel.
constexpr UInt deep_stack_frames = 128;

// While one lives, stacks are recorded to that depth. A text log keeps to the user's --num-callers.
class DeepStacks {
 public:
  DeepStacks();
  ~DeepStacks();

 private:
  Int usual_depth_;
};

inline ExeContext* current_stack(ThreadId tid) {
  const DeepStacks deep;
  return VG_(record_ExeContext)(tid, 0);
}

}  // namespace uverbscheck
