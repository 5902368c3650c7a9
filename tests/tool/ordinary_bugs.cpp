// Bugs that have nothing to do with RDMA, for comparing the tool with Memcheck.

#include <fcntl.h>
#include <unistd.h>
#include <valgrind/memcheck.h>

#include <cstdlib>
#include <cstring>

// Through these, the compiler cannot see the bugs.
void* (*volatile allocate)(size_t) = malloc;
void (*volatile release)(void*) = free;

__attribute__((always_inline)) inline void overrun(char* block) {
  block[8] = 1;
}

int main() {
  auto* block = static_cast<char*>(allocate(8));
  overrun(block);
  if (block[0] == 1) getpid();
  const int file = open("/tmp", O_TMPFILE | O_WRONLY, 0600);
  if (write(file, block, 8) != 8) return 2;
  (void)VALGRIND_CHECK_MEM_IS_ADDRESSABLE(block, 9);
  release(block);
  release(block);
  allocate(24);
  return 0;
}
