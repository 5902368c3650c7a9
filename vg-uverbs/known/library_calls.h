// The calls to libibverbs and librdmacm that each thread is in.
#pragma once

#include "vg-uverbs/base/valgrind_api.h"
#include "vg-uverbs/contract/library_functions.h"

namespace uverbscheck {

struct LibraryCall {
  // As programs call it.
  const char* name() const;
  // Where the argument is kept, with its definedness.
  Addr place_of(int argument) const { return frame + argument * sizeof(UWord); }
  // A call that succeeds returns unheard, unless this has been called.
  void await() const;
  // The call that made this one, or null. Only while both are running.
  const LibraryCall* outer() const { return depth > 0 ? this - 1 : nullptr; }
  // False once it has returned, or has been left by longjmp or with its thread.
  bool is_running() const;
  // Where the function starts. 0 if it was called through a context.
  Addr code() const;

  ThreadId tid;
  LibraryFunction function;
  Addr frame;
  // Counts the calls of all threads.
  UWord serial;
  // 0 for one that the program has made itself.
  int depth;
  // The upper bits of a narrower one are arbitrary.
  UWord arguments[most_library_arguments];
};

// Null if the thread is in none.
const LibraryCall* innermost_library_call(ThreadId tid);

struct LibraryListener {
  void (*entered)(const LibraryCall& call);
  // `error` is an errno, no_errno, or 0 for a success.
  void (*returned)(const LibraryCall& call, int error, UWord result);
};

void listen_to_library_calls(LibraryListener listener);

void note_library_entry(ThreadId tid, UWord function, Addr frame);
void note_library_return(ThreadId tid, Addr frame, int error, UWord result);

}  // namespace uverbscheck
