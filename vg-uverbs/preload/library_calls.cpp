// Wrappers and stand-ins for the functions of contract/library_functions.h.
#include <infiniband/verbs.h>

#include "vg-uverbs/preload/wrapping.h"

// The header turns these into calls of its inline functions.
#undef ibv_query_port
#undef ibv_reg_mr
#undef ibv_reg_mr_iova

namespace uverbscheck {

#define SEVEN_WORDS Word a, Word b, Word c, Word d, Word e, Word f, Word g

#define WRAPPER_NAME(soname, z_encoded_name, symbol)                              \
  extern "C" __attribute__((visibility("default"), alias("wrapper_of_" #symbol))) \
  Word I_WRAP_SONAME_FNNAME_ZZ(soname, z_encoded_name)(SEVEN_WORDS);

// Only the library and the program itself are searched, which spares every other object's symbols a
// comparison with each name. With debug information, a versioned symbol reads NAME@@VERSION.
#define WRAPPER(soname, symbol, failure)                                  \
  extern "C" HIDDEN_FRAME Word wrapper_of_##symbol(SEVEN_WORDS) {         \
    const OrigFn original = enter_wrapper();                              \
    Word result;                                                          \
    LibraryFrame frame{{a, b, c, d, e, f, g}, 0, 0, original.nraddr};     \
    enter_library(LibraryFunction::symbol, frame);                        \
    CALL_FN_W_7W(result, original, a, b, c, d, e, f, g);                  \
    return leave_wrapper(leave_library(frame, result, Failure::failure)); \
  }                                                                       \
  WRAPPER_NAME(soname, symbol, symbol)                                    \
  WRAPPER_NAME(soname, symbol##ZAZa, symbol)                              \
  WRAPPER_NAME(NONE, symbol, symbol)                                      \
  WRAPPER_NAME(NONE, symbol##ZAZa, symbol)

#define VERBS_WRAPPER(symbol, name, failure) WRAPPER(libibverbsZa, symbol, failure)
#define CM_WRAPPER(symbol, name, failure) WRAPPER(librdmacmZa, symbol, failure)

VERBS_FUNCTIONS(VERBS_WRAPPER)
CM_FUNCTIONS(CM_WRAPPER)

namespace {

// None takes more than five arguments.
#define OPERATION_HOOK(member, name, failure)                                                    \
  HIDDEN_FRAME Word hook_of_##member(Word (*real)(Word, Word, Word, Word, Word), Word a, Word b, \
                                     Word c, Word d, Word e) {                                   \
    LibraryFrame frame{{a, b, c, d, e}, 0, 0};                                                   \
    enter_library(LibraryFunction::member, frame);                                               \
    const Word result = leave_library(frame, real(a, b, c, d, e), Failure::failure);             \
    if (LibraryFunction::member == LibraryFunction::create_wq) wq_created(result, 0);            \
    return result;                                                                               \
  }

CONTEXT_OPERATIONS(OPERATION_HOOK)
EXTENDED_OPERATIONS(OPERATION_HOOK)

#define OFFER(member, name, failure) \
  StandIn<hook_of_##member>::offer(Holder::Context, offsetof(ibv_context, ops.member)),
#define OFFER_EXTENDED(member, name, failure) \
  StandIn<hook_of_##member>::offer(Holder::VerbsContext, offsetof(verbs_context, member)),

constexpr StandInOffer offers[] = {CONTEXT_OPERATIONS(OFFER) EXTENDED_OPERATIONS(OFFER_EXTENDED)};

__attribute__((constructor)) void offer_operations() {
  offer_stand_ins(offers);
}

}  // namespace
}  // namespace uverbscheck
