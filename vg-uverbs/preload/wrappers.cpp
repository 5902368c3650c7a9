// Wraps the library functions that hand out objects with data path pointers in them.

#include "vg-uverbs/preload/hooks.h"
#include "vg-uverbs/preload/stand_in.h"

extern "C" const char __start_uverbscheck_hidden[] __attribute__((visibility("hidden")));
extern "C" const char __stop_uverbscheck_hidden[] __attribute__((visibility("hidden")));

namespace uverbscheck {
namespace {

PART_OF_CALLER void hide_our_frames() {
  tell_tool(PreloadRequest::HideFrames, __start_uverbscheck_hidden,
            __stop_uverbscheck_hidden - __start_uverbscheck_hidden);
}

void builder_requested(void* qp) {
  hook_builder(static_cast<ibv_qp_ex*>(qp));
}

void context_opened(void* opened) {
  auto* context = static_cast<ibv_context*>(opened);
  if (!tell_tool(PreloadRequest::ContextOpened, context)) return;
  hook_classic_calls(context);
  hook_extended_cq_creation(context);
}

}  // namespace

// Any object may hold the function, since libibverbs can be linked statically. None of them takes
// more than two arguments.
#define WRAP_SYMBOL(z_encoded_name, adopt)                                                      \
  extern "C" HIDDEN_FRAME __attribute__((visibility("default"))) void* I_WRAP_SONAME_FNNAME_ZZ( \
      Za, z_encoded_name)(void* first, void* second) {                                          \
    OrigFn original;                                                                            \
    void* result;                                                                               \
    VALGRIND_GET_ORIG_FN(original);                                                             \
    hide_our_frames();                                                                          \
    CALL_FN_W_WW(result, original, first, second);                                              \
    if (result) adopt(result);                                                                  \
    return result;                                                                              \
  }

// With debug information, a versioned symbol reads NAME@@VERSION.
#define WRAP(name, adopt)  \
  WRAP_SYMBOL(name, adopt) \
  WRAP_SYMBOL(name##ZAZa, adopt)

WRAP(ibv_open_device, context_opened)
WRAP(ibv_import_device, context_opened)
// Providers' own ways of opening a device, such as mlx5dv_open_device, come through here.
WRAP(verbs_open_device, context_opened)
WRAP(ibv_qp_to_qp_ex, builder_requested)

}  // namespace uverbscheck
