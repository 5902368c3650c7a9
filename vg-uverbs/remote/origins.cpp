#include "vg-uverbs/remote/origins.h"

#include "vg-uverbs/base/memcheck.h"
#include "vg-uverbs/base/text.h"
#include "vg-uverbs/known/regions.h"

namespace uverbscheck {
namespace {

struct Arrival {
  UInt process;
  ExeContext* registered_at;
};

// To Memcheck an origin is a stack. Each arrival has a made-up one, which is never printed.
Map<Arrival> g_arrivals_by_stack;

}  // namespace

UInt origin_of_arrival(UInt process, UInt lkey) {
  if (!memcheck_tracks_origins()) return 0;
  const Region* region = find_region_in_any_file(lkey);
  const Arrival arrival{process, region ? region->created_at : nullptr};
  // No code lies at the first, or in Valgrind's heap.
  const Addr frames[] = {1, reinterpret_cast<Addr>(arrival.registered_at), ~Addr{process}};
  ExeContext* stack = VG_(make_ExeContext_from_StackTrace)(frames, sizeof frames / sizeof *frames);
  if (!g_arrivals_by_stack.find(reinterpret_cast<UWord>(stack))) {
    auto* kept = create<Arrival>();
    *kept = arrival;
    g_arrivals_by_stack.set(reinterpret_cast<UWord>(stack), kept);
  }
  return VG_(get_ECU_from_ExeContext)(stack);
}

// Memcheck prints "Uninitialised value was created" and then calls this, by the linker's --wrap.
extern "C" decltype(VG_(pp_ExeContext)) __real_vgPlain_pp_ExeContext;
extern "C" void __wrap_vgPlain_pp_ExeContext(ExeContext* stack) {
  const Arrival* arrival = g_arrivals_by_stack.find(reinterpret_cast<UWord>(stack));
  if (!arrival) return __real_vgPlain_pp_ExeContext(stack);
  Line line;
  line.add("before it came by RDMA from process %u", arrival->process);
  if (arrival->registered_at) line.add(", into an MR that was registered");
  print_note(line.c_str(), arrival->registered_at);
}

}  // namespace uverbscheck
