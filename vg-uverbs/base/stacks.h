// Stacks as the program would have them without the tool's preload.
#pragma once

#include "vg-uverbs/base/program_memory.h"

namespace uverbscheck {

// Frames in this code are left out of every recorded stack, so that Memcheck's reports read the
// same and suppressions written for Memcheck still match.
void hide_frames_in(Range code);

inline ExeContext* current_stack(ThreadId tid) {
  return VG_(record_ExeContext)(tid, 0);
}

}  // namespace uverbscheck
