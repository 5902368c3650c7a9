// After ibv_fork_init, a forked child gets none of the pages that an MR touches, and so loses
// whatever else lies on them.
#pragma once

#include "vg-uverbs/base/watch.h"

namespace uverbscheck {

// The program has used MADV_DONTFORK.
void note_advice_against_forking();

void prepare_for_fork(ThreadId tid);
// In the child.
void find_withheld_pages();
// The child has mapped something else there.
void forget_withheld_pages_in(Range range);

void check_access_to_withheld(const Access& access);

}  // namespace uverbscheck
