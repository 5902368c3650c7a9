#include "vg-uverbs/rules/other_threads.h"

#include "vg-uverbs/base/containers.h"
#include "vg-uverbs/base/program_memory.h"
#include "vg-uverbs/base/syscall_numbers.h"

namespace uverbscheck {
namespace {

constexpr UInt step_ms = 2, patience_when_blocked_ms = 1000, patience_ms = 10000;

// For each thread: it is in a system call that no timer will end.
bool* g_blocked;
ULong g_syscalls_ended;

bool has_timeout(UInt number, const UWord* args) {
  switch (number) {
    case __NR_nanosleep:
    case __NR_clock_nanosleep:
      return true;
    case __NR_poll:
      return static_cast<Int>(args[2]) >= 0;
    case __NR_epoll_wait:
    case __NR_epoll_pwait:
      return static_cast<Int>(args[3]) >= 0;
    case __NR_ppoll:
      return args[2];
    case __NR_futex:
      return args[3];
    case __NR_select:
    case __NR_pselect6:
      return args[4];
    default:
      return false;
  }
}

bool are_all_blocked() {
  ThreadId tid = 0;
  Addr lowest = 0, highest = 0;
  for (VG_(thread_stack_reset_iter)(&tid); VG_(thread_stack_next)(&tid, &lowest, &highest);) {
    if (!g_blocked[tid]) return false;
  }
  return true;
}

}  // namespace

void start_following_threads() {
  g_blocked = create_for_each_thread<bool>();
}

void note_syscall_begun(ThreadId tid, UInt number, const UWord* args) {
  g_blocked[tid] = number != __NR_exit && !has_timeout(number, args);
}

void note_syscall_ended(ThreadId tid) {
  g_blocked[tid] = false;
  ++g_syscalls_ended;
}

bool wait_for_change(ThreadId tid, Addr word, UInt value) {
  const UInt start = VG_(read_millisecond_timer)();
  for (UInt last_busy = start;;) {
    UInt now = 0;
    if (!read_program(word, &now, sizeof now) || now != value) return true;
    now = VG_(read_millisecond_timer)();
    if (VG_(count_living_threads)() == 1 || VG_(is_exiting)(tid) || now - start > patience_ms ||
        now - last_busy > patience_when_blocked_ms) {
      return false;
    }
    const ULong ended_before = g_syscalls_ended;
    VG_(release_BigLock)(tid, VgTs_WaitSys, "uverbscheck");
    VG_(poll)(nullptr, 0, step_ms);
    VG_(acquire_BigLock)(tid, "uverbscheck");
    if (g_syscalls_ended != ended_before || !are_all_blocked()) last_busy = now;
  }
}

}  // namespace uverbscheck
