#include "vg-uverbs/base/worded_origins.h"

#include "vg-uverbs/base/containers.h"

namespace uverbscheck {
namespace {

struct Story {
  const char* text;
  ExeContext* stack;
};

// To Memcheck an origin is a stack. Each story has a made-up one, which is never printed.
Map<Story> g_stories_by_stack;

}  // namespace

UInt worded_origin(UWord key, const Line& text, ExeContext* stack) {
  // No code lies at the first, or in Valgrind's heap.
  const Addr frames[] = {1, reinterpret_cast<Addr>(stack), ~key};
  ExeContext* made_up =
      VG_(make_ExeContext_from_StackTrace)(frames, sizeof frames / sizeof *frames);
  if (!g_stories_by_stack.find(reinterpret_cast<UWord>(made_up))) {
    auto* story = create<Story>();
    *story = {VG_(strdup)("uverbscheck", text.c_str()), stack};
    g_stories_by_stack.set(reinterpret_cast<UWord>(made_up), story);
  }
  return VG_(get_ECU_from_ExeContext)(made_up);
}

// Memcheck prints "Uninitialised value was created" and then calls this, by the linker's --wrap.
extern "C" decltype(VG_(pp_ExeContext)) __real_vgPlain_pp_ExeContext;
extern "C" void __wrap_vgPlain_pp_ExeContext(ExeContext* stack) {
  const Story* story = g_stories_by_stack.find(reinterpret_cast<UWord>(stack));
  if (!story) return __real_vgPlain_pp_ExeContext(stack);
  print_note(story->text, story->stack);
}

}  // namespace uverbscheck
