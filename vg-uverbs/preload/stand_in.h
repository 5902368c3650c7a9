// What the tool puts in place of a provider's function pointer: a hook that is told what it was.
// This code runs inside the program, so it allocates nothing and keeps no pointer to the
// program's objects: either would show in Memcheck's leak report.
#pragma once

#include <cstddef>
#include <utility>

#include "vg-uverbs/contract/requests.h"

// The tool leaves frames in these sections out of stacks.
#define HIDDEN_FRAME __attribute__((section("uverbscheck_hidden"), noinline))
#define POLLING_FRAME __attribute__((section("uverbscheck_polling"), noinline))
#define PART_OF_CALLER __attribute__((always_inline)) inline

namespace uverbscheck {

template <typename A = long, typename B = long, typename C = long, typename D = long>
PART_OF_CALLER unsigned long tell_tool(PreloadRequest request, A a = 0, B b = 0, C c = 0, D d = 0) {
  return VALGRIND_DO_CLIENT_REQUEST_EXPR(0, request, a, b, c, d, 0);
}

inline unsigned char g_poll_marks[poll_mark_count];

PART_OF_CALLER void mark_as_found_empty(const void* cq) {
  g_poll_marks[poll_mark_of(reinterpret_cast<unsigned long>(cq))] = 1;
}

// `is_awaited` is the tool's answer to the post.
PART_OF_CALLER void tell_outcome_of_send(const void* qp, bool is_awaited, const void* bad,
                                         int error) {
  if (error) {
    tell_tool(PreloadRequest::SendRefused, qp, bad, error);
  } else if (is_awaited) {
    tell_tool(PreloadRequest::SendTaken, qp);
  }
}

template <auto hook>
class StandIn;

// One trampoline for each distinct provider function, so that a call needs no lookup.
template <typename Result, typename... Args, Result (*hook)(Result (*)(Args...), Args...)>
class StandIn<hook> {
 public:
  using Function = Result (*)(Args...);

  static constexpr StandInOffer offer(Holder holder, std::size_t offset) {
    return {holder, offset, trampolines(std::make_index_sequence<stand_ins_per_pointer>()),
            originals};
  }

 private:
  // The tool fills these in.
  static inline Function originals[stand_ins_per_pointer];

  // A tail call, so it has no frame to hide.
  template <std::size_t index>
  static Result trampoline(Args... args) {
    return hook(originals[index], args...);
  }

  template <std::size_t... indexes>
  static constexpr Function table[] = {trampoline<indexes>...};

  template <std::size_t... indexes>
  static constexpr const Function* trampolines(std::index_sequence<indexes...>) {
    return table<indexes...>;
  }
};

template <std::size_t count>
PART_OF_CALLER void offer_stand_ins(const StandInOffer (&offers)[count]) {
  tell_tool(PreloadRequest::OfferStandIns, offers, count);
}

}  // namespace uverbscheck
