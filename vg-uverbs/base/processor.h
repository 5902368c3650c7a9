// The instructions that the tool needs and C has no word for. For C and C++.
#pragma once

#include <pub_tool_basics.h>

// Whether other processors, and devices, can see this one's loads and stores out of their order.
#if defined(VGA_arm64) || defined(VGA_ppc64le)
enum { IS_WEAKLY_ORDERED = 1 };
#else
enum { IS_WEAKLY_ORDERED = 0 };
#endif

// Keeps later accesses behind earlier loads, even of what a device has written.
static inline void finish_loads(void) {
#if defined(VGA_arm64)
  __asm__ volatile("dmb oshld" ::: "memory");
#else
  __atomic_thread_fence(__ATOMIC_ACQUIRE);
#endif
}

#ifdef __cplusplus
namespace uverbscheck {

// A signal handler starts with the default one, and translated code insists on its own.
class FloatingPointMode {
#if defined(VGA_arm64)
 public:
  // Here a handler inherits it.
  void restore() const {}
#elif defined(VGA_ppc64le)
 public:
  FloatingPointMode() {
    asm volatile("mffs %0" : "=d"(status_));
  }
  void restore() const {
    asm volatile("mtfsf 0xff, %0" : : "d"(status_));
  }

 private:
  // In memory, since Valgrind's longjmp restores no floating-point register.
  volatile double status_;
#else
 public:
  FloatingPointMode() {
    asm volatile("fnstcw %0; stmxcsr %1" : "=m"(x87_), "=m"(sse_));
  }
  void restore() const {
    asm volatile("fldcw %0; ldmxcsr %1" : : "m"(x87_), "m"(sse_));
  }

 private:
  UShort x87_;
  UInt sse_;
#endif
};

}  // namespace uverbscheck
#endif
