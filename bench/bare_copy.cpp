// bare_copy COUNT
//
// Moves 64 KiB from one child to another COUNT times, with nothing but process_vm_readv and
// process_vm_writev. Prints MiB per second.

#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

#include "bench/require.h"

namespace {

constexpr ssize_t kSize = 65536;
alignas(4096) char theirs[kSize], ours[kSize];

// The child holds its copy of the buffer until the pipe closes.
pid_t start_holder(const int (&lifeline)[2]) {
  const pid_t child = fork();
  require(child >= 0, "fork");
  if (child != 0) return child;
  close(lifeline[1]);
  _exit(read(lifeline[0], ours, 1) != 0);
}

}  // namespace

int main(int argc, char** argv) {
  const long count = argc == 2 ? atol(argv[1]) : 0;
  if (count <= 0) {
    fputs("usage: bare_copy COUNT\n", stderr);
    return 2;
  }
  int lifeline[2];
  require(!pipe(lifeline), "pipe");
  memset(theirs, 1, kSize);
  const pid_t source = start_holder(lifeline), destination = start_holder(lifeline);
  const iovec local = {ours, kSize}, remote = {theirs, kSize};
  const double start = seconds_now();
  for (long i = 0; i < count; ++i) {
    require(process_vm_readv(source, &local, 1, &remote, 1, 0) == kSize, "process_vm_readv");
    require(process_vm_writev(destination, &local, 1, &remote, 1, 0) == kSize, "process_vm_writev");
  }
  printf("%f\n", count * (kSize / 1048576.0) / (seconds_now() - start));
  close(lifeline[1]);
  while (wait(nullptr) > 0) continue;
}
