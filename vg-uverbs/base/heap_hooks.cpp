#include "vg-uverbs/base/heap_hooks.h"

#include "vg-uverbs/base/containers.h"

namespace uverbscheck {
namespace {

void (*g_allocation_listener)(Range block);
void (*g_free_listener)(Range block);
Addr* g_latest_allocations;

}  // namespace

void listen_to_allocations(void (*listener)(Range block)) {
  g_allocation_listener = listener;
}

void listen_to_frees(void (*listener)(Range block)) {
  g_free_listener = listener;
}

Addr latest_allocation(ThreadId tid) {
  return g_latest_allocations[tid];
}

void start_heap_hooks() {
  g_latest_allocations = create_for_each_thread<Addr>();
}

// The linker's --wrap reaches only calls from another file, which here are the allocator's.
extern "C" void __real_vgMemCheck_make_mem_undefined_w_otag(Addr start, SizeT size, UInt origin);
extern "C" void __wrap_vgMemCheck_make_mem_undefined_w_otag(Addr start, SizeT size, UInt origin) {
  __real_vgMemCheck_make_mem_undefined_w_otag(start, size, origin);
  g_latest_allocations[VG_(get_running_tid)()] = start;
  if (g_allocation_listener) g_allocation_listener({start, size});
}

// For realloc.
extern "C" void __real_vgMemCheck_copy_address_range_state(Addr from, Addr to, SizeT size);
extern "C" void __wrap_vgMemCheck_copy_address_range_state(Addr from, Addr to, SizeT size) {
  settle_before_reading({from, size});
  __real_vgMemCheck_copy_address_range_state(from, to, size);
  if (g_allocation_listener) g_allocation_listener({to, size});
}

extern "C" void __real_vgMemCheck_make_mem_noaccess(Addr start, SizeT size);
extern "C" void __wrap_vgMemCheck_make_mem_noaccess(Addr start, SizeT size) {
  if (g_free_listener && start + size > start) g_free_listener({start, size});
  __real_vgMemCheck_make_mem_noaccess(start, size);
}

}  // namespace uverbscheck
