// Tells the libraries' code from the program's: from its mocks, callbacks and signal handlers.
#pragma once

#include "vg-uverbs/known/library_calls.h"

namespace uverbscheck {

// Whether the call goes from the program into a library proper. It does not if a library has made
// it, or if it goes to a mock, or to a 1.0 symbol, which calls the current one in its turn.
bool crosses_interface(const LibraryCall& call);

// Whether the thread, which is in the call, is now running code that works on the call's inputs.
bool is_working_on_inputs(const LibraryCall& call);

}  // namespace uverbscheck
