#include "vg-uverbs/base/stacks.h"

namespace uverbscheck {
namespace {

Range g_hidden_code;
ExeContext* g_borrowed_stack;

}  // namespace

void hide_frames_in(Range code) {
  g_hidden_code = code;
}

BorrowedStack::BorrowedStack(ExeContext* stack) {
  g_borrowed_stack = stack;
}

BorrowedStack::~BorrowedStack() {
  g_borrowed_stack = nullptr;
}

// The linker's --wrap sends the core's unwinding for errors and allocations through here.
extern "C" decltype(VG_(get_StackTrace)) __real_vgPlain_get_StackTrace;
extern "C" UInt __wrap_vgPlain_get_StackTrace(ThreadId tid, StackTrace ips, UInt capacity,
                                              StackTrace sps, StackTrace fps, Word first_ip_delta) {
  if (g_borrowed_stack && !sps && !fps) {
    const UInt depth =
        VG_MIN(capacity, static_cast<UInt>(VG_(get_ExeContext_n_ips)(g_borrowed_stack)));
    VG_(memcpy)(ips, VG_(get_ExeContext_StackTrace)(g_borrowed_stack), depth * sizeof(Addr));
    return depth;
  }
  const UInt found = __real_vgPlain_get_StackTrace(tid, ips, capacity, sps, fps, first_ip_delta);
  if (!g_hidden_code.size || sps || fps) return found;
  UInt hidden = 0;
  for (UInt i = 0; i < found; ++i) hidden += g_hidden_code.contains(ips[i]);
  if (hidden == 0 || (hidden == found && found < capacity)) return found;

  // Unwind again, further, so that hiding costs no depth.
  constexpr UInt most_hidden = 4;
  auto* deeper = static_cast<Addr*>(__builtin_alloca((capacity + most_hidden) * sizeof(Addr)));
  const UInt depth = __real_vgPlain_get_StackTrace(tid, deeper, capacity + most_hidden, nullptr,
                                                   nullptr, first_ip_delta);
  UInt kept = 0;
  for (UInt i = 0; i < depth && kept < capacity; ++i) {
    if (!g_hidden_code.contains(deeper[i])) ips[kept++] = deeper[i];
  }
  return kept ? kept : found;
}

}  // namespace uverbscheck
