// many_mrs MRS one|many
//
// Registers MRS pages one by one, which lie in one mapping or each in its own, and deregisters
// them. Prints the seconds.

#include <sys/mman.h>

#include <string_view>
#include <vector>

#include "bench/rc_qp.h"

int main(int argc, char** argv) {
  constexpr size_t kPage = 4096;
  const long count = argc == 3 ? atol(argv[1]) : 0;
  const std::string_view mappings = argc == 3 ? argv[2] : "";
  if (count < 1 || (mappings != "one" && mappings != "many")) {
    fputs("usage: many_mrs MRS one|many\n", stderr);
    return 2;
  }
  ibv_pd* pd = ibv_alloc_pd(open_device());
  void* start =
      mmap(nullptr, 2 * count * kPage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(pd && start != MAP_FAILED, "setting up");
  char* pages = static_cast<char*>(start);
  for (long i = 0; i < count && mappings == "many"; ++i)
    require(!munmap(pages + (2 * i + 1) * kPage, kPage), "munmap");

  std::vector<ibv_mr*> mrs(count);
  const double began = seconds_now();
  for (long i = 0; i < count; ++i)
    mrs[i] = register_memory(pd, pages + 2 * i * kPage, kPage, kWritable);
  for (ibv_mr* mr : mrs) require(!ibv_dereg_mr(mr), "ibv_dereg_mr");
  printf("%.9f\n", seconds_now() - began);
}
