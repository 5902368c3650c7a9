// Valgrind's function wrapping, for a function of any library.
#pragma once

#include "vg-uverbs/preload/library_call.h"

// Any object may hold the function, since the libraries can be linked statically. None of them
// takes more than five arguments.
#define WRAP_SYMBOL(z_encoded_name, before, after)                                             \
  extern "C" HIDDEN_FRAME __attribute__((visibility("default"))) Word I_WRAP_SONAME_FNNAME_ZZ( \
      Za, z_encoded_name)(Word first, Word second, Word third, Word fourth, Word fifth) {      \
    const OrigFn original = enter_wrapper();                                                   \
    Word result;                                                                               \
    before;                                                                                    \
    CALL_FN_W_5W(result, original, first, second, third, fourth, fifth);                       \
    after;                                                                                     \
    return leave_wrapper(result);                                                              \
  }

// With debug information, a versioned symbol reads NAME@@VERSION.
#define WRAP_VERSIONS(name, before, after) \
  WRAP_SYMBOL(name, before, after)         \
  WRAP_SYMBOL(name##ZAZa, before, after)

namespace uverbscheck {

// Each wrapper starts and ends with these. base/return_address.h says why ppc64le needs more.
PART_OF_CALLER OrigFn enter_wrapper() {
  OrigFn original;
  VALGRIND_GET_ORIG_FN(original);
#if defined(VGA_ppc64le)
  tell_tool(PreloadRequest::WrapperEntered, __builtin_dwarf_cfa());
  asm volatile(".cfi_offset 2, 24");
#endif
  return original;
}

PART_OF_CALLER Word leave_wrapper(Word result) {
#if defined(VGA_ppc64le)
  // A caller in the function's own object counts on keeping its TOC pointer.
  asm volatile("ld 2, 24(%1)" : "+r"(result) : "b"(__builtin_dwarf_cfa()) : "memory");
#endif
  return result;
}

// A provider sets a WQ's pointer only after the kernel has made it.
PART_OF_CALLER void wq_created(Word wq, Word /*second*/) {
  if (wq) tell_tool(PreloadRequest::WqCreated, wq);
}

}  // namespace uverbscheck
