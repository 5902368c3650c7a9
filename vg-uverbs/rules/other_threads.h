// Lets the program's other threads run for a while, in the middle of one thread's system call.
#pragma once

#include "vg-uverbs/base/valgrind_api.h"

namespace uverbscheck {

void start_following_threads();
void note_syscall_begun(ThreadId tid, UInt number, const UWord* args);
void note_syscall_ended(ThreadId tid);

// For a thread that is about to sleep on a futex. True if another thread changes the word. False
// once that seems hopeless: there is none, they have all been blocked for a second, ten seconds
// have gone by, or the process is ending.
bool wait_for_change(ThreadId tid, Addr word, UInt value);

}  // namespace uverbscheck
