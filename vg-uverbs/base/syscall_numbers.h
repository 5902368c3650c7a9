// One set of system calls for all architectures, so that no other file has to know theirs.
#pragma once

#include "vg-uverbs/base/valgrind_api.h"

// A call that this one lacks gets a number that no call has.
#define ABSENT_SYSCALL(index) (0x7fff0000 + (index))
// NOLINTBEGIN(bugprone-reserved-identifier)
#ifndef __NR_dup2
#define __NR_dup2 ABSENT_SYSCALL(0)
#define __NR_poll ABSENT_SYSCALL(1)
#define __NR_epoll_wait ABSENT_SYSCALL(2)
#define __NR_stat ABSENT_SYSCALL(3)
#define __NR_lstat ABSENT_SYSCALL(4)
#define __NR_access ABSENT_SYSCALL(5)
#endif
#ifndef __NR_select
#define __NR_select ABSENT_SYSCALL(6)
#endif
#ifndef __NR_shmat
#define __NR_shmat ABSENT_SYSCALL(7)
#endif
#ifndef __NR_msgrcv
#define __NR_msgrcv ABSENT_SYSCALL(8)
#endif
#ifndef __NR_semop
#define __NR_semop ABSENT_SYSCALL(9)
#endif
#ifndef __NR_semtimedop
#define __NR_semtimedop ABSENT_SYSCALL(10)
#endif
// NOLINTEND(bugprone-reserved-identifier)

namespace uverbscheck {

// The tool's own, of which the program and Memcheck hear nothing.
inline SysRes own_syscall(UWord number, UWord a = 0, UWord b = 0, UWord c = 0, UWord d = 0,
                          UWord e = 0, UWord f = 0) {
  // On ppc64le the core takes a seventh argument for the instruction to use. No other has one.
  constexpr UWord by_sc = 1;
  return VG_(do_syscall)(number, a, b, c, d, e, f, by_sc, 0);
}

// ppc64le has other ways to make some calls. This gives the number of the usual one. The arguments
// of one that came by socketcall() or ipc() stay where those have them.
UInt usual_number(UInt number, const UWord* args);
// What the usual one would have returned, where this one has succeeded.
UWord usual_result(UInt number, const UWord* args, UWord result);

}  // namespace uverbscheck
