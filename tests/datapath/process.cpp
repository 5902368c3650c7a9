#include "tests/datapath/process.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <ctime>

namespace datapath {

void exit_once_reported() {
  signal(SIGUSR1, [](int) {
    static int ticks_left = 200;
    if (error_count() > 0 || --ticks_left == 0) _exit(0);
  });
  sigevent event = {};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGUSR1;
  timer_t timer;
  constexpr timespec kOften = {0, 50'000'000};
  const itimerspec schedule = {kOften, kOften};
  CHECK_EQ(timer_create(CLOCK_MONOTONIC, &event, &timer), 0);
  CHECK_EQ(timer_settime(timer, 0, &schedule, nullptr), 0);
}

int errors_in_a_child(const Body& body) {
  static unsigned before;
  before = error_count();
  const auto leave = [](int) { _exit(static_cast<int>(error_count() - before)); };
  const pid_t child = fork();
  if (child == 0) {
    signal(SIGSEGV, leave);
    body();
    leave(0);
  }
  int status = 0;
  CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status));
  return WEXITSTATUS(status);
}

void store_to(Bytes bytes, size_t offset) {
  *static_cast<volatile uint8_t*>(bytes.data + offset) = 7;
}

void load_from(Bytes bytes, size_t offset) {
  [[maybe_unused]] static volatile uint8_t sink;
  sink = bytes.data[offset];
}

Bytes map_pages(size_t count, void* at, int flags, int fd) {
  if (!(flags & MAP_SHARED)) flags |= MAP_PRIVATE;
  flags |= (fd < 0 ? MAP_ANONYMOUS : 0) | (at ? MAP_FIXED : 0);
  void* start = mmap(at, count * kPage, PROT_READ | PROT_WRITE, flags, fd, 0);
  CHECK(start != MAP_FAILED);
  return {start, count * kPage};
}

}  // namespace datapath
