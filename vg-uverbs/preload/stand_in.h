// Replaces a provider's function pointer with a hook that is told what the pointer was.
// This code runs inside the program, so it allocates nothing and keeps no pointer to the
// program's objects: either would show in Memcheck's leak report.
#pragma once

#include <utility>

#include "vg-uverbs/contract/requests.h"

// The tool leaves frames in this section out of stacks.
#define HIDDEN_FRAME __attribute__((section("uverbscheck_hidden"), noinline))
#define PART_OF_CALLER __attribute__((always_inline)) inline

namespace uverbscheck {

template <typename A = long, typename B = long, typename C = long>
PART_OF_CALLER unsigned long tell_tool(PreloadRequest request, A a = 0, B b = 0, C c = 0) {
  return VALGRIND_DO_CLIENT_REQUEST_EXPR(0, request, a, b, c, 0, 0);
}

template <auto hook>
class StandIn;

// One trampoline for each distinct provider function, so that a call needs no lookup.
template <typename Result, typename... Args, Result (*hook)(Result (*)(Args...), Args...)>
class StandIn<hook> {
 public:
  using Function = Result (*)(Args...);

  static bool is_installed(Function pointer) {
    for (unsigned i = 0; i < capacity && originals[i]; ++i) {
      if (pointer == trampoline_at(i)) return true;
    }
    return false;
  }

  static void install(Function& pointer) {
    const Function current = pointer;
    if (!current || is_installed(current)) return;
    for (unsigned i = 0; i < capacity; ++i) {
      Function held = nullptr;
      if (__atomic_compare_exchange_n(&originals[i], &held, current, false, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED) ||
          held == current) {
        pointer = trampoline_at(i);
        return;
      }
    }
    tell_tool(PreloadRequest::OutOfStandIns);
  }

 private:
  static constexpr unsigned capacity = 16;
  static inline Function originals[capacity];

  // A tail call, so it has no frame to hide.
  template <std::size_t index>
  static Result trampoline(Args... args) {
    return hook(originals[index], args...);
  }

  static Function trampoline_at(unsigned index) {
    return []<std::size_t... indexes>(unsigned i, std::index_sequence<indexes...>) {
      static constexpr Function trampolines[] = {trampoline<indexes>...};
      return trampolines[i];
    }
    (index, std::make_index_sequence<capacity>());
  }
};

}  // namespace uverbscheck
