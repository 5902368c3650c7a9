#include "vg-uverbs/base/stacks.h"

#include "vg-uverbs/base/options.h"
#include "vg-uverbs/base/return_address.h"

namespace uverbscheck {
namespace {

Range g_polling_code, g_other_hidden_code;
ExeContext* g_borrowed_stack;

// The two kinds of pointer are there only if they were asked for.
struct Frames {
  Addr *ips, *sps, *fps;
};

UInt drop_hidden(Frames all, UInt count, Frames kept, UInt capacity) {
  UInt size = 0;
  for (UInt i = 0; i < count && size < capacity; ++i) {
    if (g_polling_code.contains(all.ips[i]) || g_other_hidden_code.contains(all.ips[i])) continue;
    if (kept.sps) kept.sps[size] = all.sps[i];
    if (kept.fps) kept.fps[size] = all.fps[i];
    kept.ips[size++] = all.ips[i];
  }
  return size;
}

}  // namespace

extern "C" decltype(VG_(get_StackTrace)) __real_vgPlain_get_StackTrace;

void hide_frames_in(Range polling_code, Range other_code) {
  g_polling_code = polling_code;
  g_other_hidden_code = other_code;
}

bool is_polling(ThreadId tid) {
  constexpr UInt deepest_provider = 12;
  Addr frames[deepest_provider];
  const UInt depth =
      __real_vgPlain_get_StackTrace(tid, frames, deepest_provider, nullptr, nullptr, 0);
  for (UInt i = 0; i < depth; ++i) {
    if (g_polling_code.contains(frames[i])) return true;
  }
  return false;
}

BorrowedStack::BorrowedStack(ExeContext* stack) {
  g_borrowed_stack = stack;
}

BorrowedStack::~BorrowedStack() {
  g_borrowed_stack = nullptr;
}

DeepStacks::DeepStacks() : usual_depth_(VG_(clo_backtrace_size)) {
  if (clo.has_num_callers && !VG_(clo_xml)) return;
  VG_(clo_backtrace_size) = VG_MAX(usual_depth_, Int{deep_stack_frames});
}

DeepStacks::~DeepStacks() {
  VG_(clo_backtrace_size) = usual_depth_;
}

// The linker's --wrap sends the core's unwinding for errors and allocations through here.
extern "C" UInt __wrap_vgPlain_get_StackTrace(ThreadId tid, StackTrace ips, UInt capacity,
                                              StackTrace sps, StackTrace fps, Word first_ip_delta) {
  if (g_borrowed_stack && !sps && !fps) {
    const UInt depth =
        VG_MIN(capacity, static_cast<UInt>(VG_(get_ExeContext_n_ips)(g_borrowed_stack)));
    VG_(memcpy)(ips, VG_(get_ExeContext_StackTrace)(g_borrowed_stack), depth * sizeof(Addr));
    return depth;
  }
  const UInt found = __real_vgPlain_get_StackTrace(tid, ips, capacity, sps, fps, first_ip_delta);
  replace_stub_in(tid, ips, found);
  if (!g_other_hidden_code.size) return found;
  const Frames asked{ips, sps, fps};
  const UInt shown = drop_hidden(asked, found, asked, capacity);
  if (shown == found || found < capacity) return shown ? shown : found;

  // Unwind again, further, so that hiding costs no depth.
  constexpr UInt most_hidden = 16;
  const SizeT room = capacity + most_hidden;
  auto* words = static_cast<Addr*>(__builtin_alloca(3 * room * sizeof(Addr)));
  const Frames deeper{words, words + room, words + 2 * room};
  const UInt depth =
      __real_vgPlain_get_StackTrace(tid, deeper.ips, room, deeper.sps, deeper.fps, first_ip_delta);
  replace_stub_in(tid, deeper.ips, depth);
  const UInt kept = drop_hidden(deeper, depth, asked, capacity);
  return kept ? kept : found;
}

}  // namespace uverbscheck
