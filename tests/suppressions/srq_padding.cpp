// usage: srq_padding [zeroed|careless]
// Sets every member of ibv_srq_init_attr. libibverbs branches on the padding after them all the
// same (docs/rdma-core-bugs.md).
#include <infiniband/verbs.h>
#include <valgrind/memcheck.h>

#include <cstdio>
#include <cstring>
#include <string_view>

int main(int argc, char** argv) {
  ibv_device** devices = ibv_get_device_list(nullptr);
  ibv_context* context = devices && devices[0] ? ibv_open_device(devices[0]) : nullptr;
  ibv_pd* pd = context ? ibv_alloc_pd(context) : nullptr;
  if (pd == nullptr) {
    perror("no RDMA device (run under uverbs-run)");
    return 1;
  }

  ibv_srq_init_attr init;
  const std::string_view variant = argc > 1 ? argv[1] : "";
  if (variant == "zeroed") memset(&init, 0, sizeof init);
  init.srq_context = nullptr;
  init.attr.max_wr = 16;
  init.attr.max_sge = 1;
  init.attr.srq_limit = 0;
  if (variant == "careless") VALGRIND_MAKE_MEM_UNDEFINED(&init.attr, sizeof init.attr);
  if (ibv_create_srq(pd, &init) == nullptr) {
    perror("ibv_create_srq");
    return 1;
  }
}
