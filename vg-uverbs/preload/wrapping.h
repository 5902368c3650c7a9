// Valgrind's function wrapping, for a function of any library.
#pragma once

#include "vg-uverbs/preload/library_call.h"

// Any object may hold the function, since the libraries can be linked statically. None of them
// takes more than five arguments.
#define WRAP_SYMBOL(z_encoded_name, before, after)                                             \
  extern "C" HIDDEN_FRAME __attribute__((visibility("default"))) Word I_WRAP_SONAME_FNNAME_ZZ( \
      Za, z_encoded_name)(Word first, Word second, Word third, Word fourth, Word fifth) {      \
    OrigFn original;                                                                           \
    Word result;                                                                               \
    VALGRIND_GET_ORIG_FN(original);                                                            \
    before;                                                                                    \
    CALL_FN_W_5W(result, original, first, second, third, fourth, fifth);                       \
    after;                                                                                     \
    return result;                                                                             \
  }

// With debug information, a versioned symbol reads NAME@@VERSION.
#define WRAP_VERSIONS(name, before, after) \
  WRAP_SYMBOL(name, before, after)         \
  WRAP_SYMBOL(name##ZAZa, before, after)

namespace uverbscheck {

// A provider sets a WQ's pointer only after the kernel has made it.
PART_OF_CALLER void wq_created(Word wq, Word /*second*/) {
  if (wq) tell_tool(PreloadRequest::WqCreated, wq);
}

}  // namespace uverbscheck
