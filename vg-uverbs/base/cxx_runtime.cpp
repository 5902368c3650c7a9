// What compiled C++ refers to, and the core does not define.

#include "vg-uverbs/base/valgrind_api.h"

extern "C" void __cxa_pure_virtual() {
  VG_(tool_panic)("a pure virtual function was called");
}
