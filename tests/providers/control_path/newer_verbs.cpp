// Verbs that Debian's libibverbs lacks. They are looked up, and their structs are stated here, so
// that one program serves every version.
#include <dlfcn.h>

#include "tests/providers/control_path/tour.h"

namespace providers {
namespace {

template <class Result, class... Arguments>
Result call(const char* name, Arguments... arguments) {
  void* function = dlsym(RTLD_DEFAULT, name);
  if (function) return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
  if constexpr (std::is_pointer_v<Result>) {
    return nullptr;
  } else {
    return EOPNOTSUPP;
  }
}

void try_registration(const Tour& tour) {
  constexpr uint64_t kAddress = 1 << 1, kDmaHandle = 1 << 4;
  constexpr uint32_t kProcessingHint = 1 << 1;
  struct {
    uint32_t comp_mask = kProcessingHint, cpu_id = 0;
    uint8_t ph = 0, tph_mem_type = 0;
  } handle_attr;
  void* handle = made("dmah", call<void*>("ibv_alloc_dmah", tour.context, &handle_attr));
  struct {
    size_t length;
    int access;
    uint64_t comp_mask, iova;
    void* addr;
    int fd;
    uint64_t fd_offset;
    void *dmah, *buf;
  } attr{.length = kBufferSize,
         .access = IBV_ACCESS_LOCAL_WRITE,
         .comp_mask = kAddress | (handle ? kDmaHandle : 0),
         .addr = tour.buffer,
         .dmah = handle};
  if (ibv_mr* mr = made("mr_ex", call<ibv_mr*>("ibv_reg_mr_ex", tour.pd, &attr)))
    CHECK_EQ(ibv_dereg_mr(mr), 0);
  if (handle) CHECK_EQ(call<int>("ibv_dealloc_dmah", handle), 0);
}

void try_completion_counter(const Tour& tour) {
  uint32_t counts_requests[3] = {};
  void* counter =
      made("comp_cntr", call<void*>("ibv_create_comp_cntr", tour.context, counts_requests));
  if (!counter) return;
  ibv_qp_init_attr_ex attr = tour.qp_attributes(IBV_QPT_UD);
  ibv_qp* qp = ibv_create_qp_ex(tour.context, &attr);
  CHECK(qp);
  uint32_t for_sends[] = {0, 1};
  CHECK_EQ(call<int>("ibv_qp_attach_comp_cntr", qp, counter, for_sends), 0);
  CHECK_EQ(call<int>("ibv_set_comp_cntr", counter, uint64_t{}), 0);
  uint64_t value;
  CHECK_EQ(call<int>("ibv_read_comp_cntr", counter, &value), 0);
  CHECK_EQ(value, 0);
  CHECK_EQ(ibv_destroy_qp(qp), 0);
  CHECK_EQ(call<int>("ibv_destroy_comp_cntr", counter), 0);
}

}  // namespace

void try_newer_verbs(const Tour& tour) {
  uint64_t speed;
  if (done("port_speed", call<int>("ibv_query_port_speed", tour.context, uint32_t{kPort}, &speed)))
    CHECK(speed > 0);
  try_registration(tour);
  try_completion_counter(tour);
}

}  // namespace providers
