// A preload that answers as Linux before 6.11 does, where /proc/PID/maps takes no questions.

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

// Under another name, so that the C library's declaration does not apply.
long control(long fd, unsigned long request, long argument) asm("ioctl");

long control(long fd, unsigned long request, long argument) {
  constexpr unsigned long kProcmapQuery = 'f' << 8 | 17, kTypeAndNumber = 0xffff;
  if ((request & kTypeAndNumber) != kProcmapQuery) return syscall(SYS_ioctl, fd, request, argument);
  errno = ENOTTY;
  return -1;
}
