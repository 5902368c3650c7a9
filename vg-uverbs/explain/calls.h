// Decides which failed commands and calls are the program's to hear of. The libraries try commands
// that may fail, and call one another, so a failure counts only if the outermost call fails.
#pragma once

#include "vg-uverbs/explain/commands.h"
#include "vg-uverbs/known/library_calls.h"

namespace uverbscheck::explain {

// `command.values` is filled only while explanations are on.
void on_command_refused(ThreadId tid, const File& file, const Command& command, int error);
void on_command_accepted(ThreadId tid);

void on_library_entry(const LibraryCall& call);
void on_library_return(const LibraryCall& call, int error, UWord result);

void start();

}  // namespace uverbscheck::explain
