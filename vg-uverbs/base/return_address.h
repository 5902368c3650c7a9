// On ppc64le, Valgrind enters a wrapper with a stub for its return address. It keeps the real one,
// and the caller's TOC pointer, on a stack of its own with room for 16. So neither an exception nor
// a cancellation could unwind past a wrapper, and each call that is left by longjmp would use up a
// place.
#pragma once

#include "vg-uverbs/base/valgrind_api.h"

namespace uverbscheck {

// Moves both to where the ABI has them, in the frame of the wrapper's caller.
void restore_return_address(ThreadId tid, Addr callers_frame);
// Valgrind's unwinder can leave the stub in place of the caller of a replacement, such as malloc.
void replace_stub_in(ThreadId tid, Addr* frames, UInt count);

}  // namespace uverbscheck
