#include "vg-uverbs/known/library_calls.h"

#include <stddef.h>

#include "vg-uverbs/base/containers.h"
#include "vg-uverbs/base/program_memory.h"

namespace uverbscheck {
namespace {

#define NAME(symbol, name, failure) #name,
constexpr const char* function_names[] = {LIBRARY_FUNCTIONS(NAME)};
#undef NAME

struct CallStack {
  static constexpr int capacity = 8;
  LibraryCall calls[capacity];
  int depth;
};

CallStack* g_stacks;
UWord g_latest_serial;
LibraryListener g_listener;

CallStack& running_calls(ThreadId tid) {
  CallStack& stack = g_stacks[tid];
  while (stack.depth > 0 && !stack.calls[stack.depth - 1].is_running()) --stack.depth;
  return stack;
}

}  // namespace

const char* LibraryCall::name() const {
  return function_names[static_cast<UWord>(function)];
}

void LibraryCall::await() const {
  const UWord yes = 1;
  write_program(frame + offsetof(LibraryFrame, is_awaited), &yes, sizeof yes);
}

// Most calls return unheard. A frame that was left can still hold its serial, but is undefined once
// the stack has grown over it again.
bool LibraryCall::is_running() const {
  const Range kept{frame + offsetof(LibraryFrame, serial), sizeof serial};
  UWord its_serial = 0;
  return frame >= VG_(get_SP)(tid) && !first_flaw(kept) &&
         read_program(kept.start, &its_serial, kept.size) && its_serial == serial;
}

Addr LibraryCall::code() const {
  Addr start = 0;
  read_program(frame + offsetof(LibraryFrame, code), &start, sizeof start);
  return start;
}

const LibraryCall* innermost_library_call(ThreadId tid) {
  const CallStack& stack = running_calls(tid);
  return stack.depth > 0 ? &stack.calls[stack.depth - 1] : nullptr;
}

void listen_to_library_calls(LibraryListener listener) {
  g_stacks = create_for_each_thread<CallStack>();
  g_listener = listener;
}

void note_library_entry(ThreadId tid, UWord function, Addr frame) {
  CallStack& stack = g_stacks[tid];
  // A caller's frame lies above its callee's. This spares a loop of calls the look at each.
  while (stack.depth > 0 && stack.calls[stack.depth - 1].frame <= frame) --stack.depth;
  if (running_calls(tid).depth == CallStack::capacity ||
      function >= sizeof function_names / sizeof *function_names) {
    return;
  }
  LibraryCall& call = stack.calls[stack.depth];
  call = {tid, static_cast<LibraryFunction>(function), frame, ++g_latest_serial, stack.depth, {}};
  if (!read_program(frame, call.arguments, sizeof call.arguments) ||
      !write_program(frame + offsetof(LibraryFrame, serial), &call.serial, sizeof call.serial)) {
    return;
  }
  ++stack.depth;
  g_listener.entered(call);
}

void note_library_return(ThreadId tid, Addr frame, int error, UWord result) {
  const LibraryCall* call = innermost_library_call(tid);
  if (call && call->frame == frame) g_listener.returned(*call, error, result);
}

}  // namespace uverbscheck
