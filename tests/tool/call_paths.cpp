// Errors are told apart by the program's own frames, and by nothing else.

#include <cstdlib>

#include "tests/support/cases.h"
#include "tests/support/verbs.h"

namespace {

using namespace support;

constexpr const char* kUnsetQkey = "uverbs(MODIFY_QP.qkey)";

void forget_qkey(Verbs& verbs, ibv_qp* qp) {
  Transition step = verbs.transition(qp, IBV_QPS_INIT);
  poison(step.attr.qkey);
  CHECK_EQ(ibv_modify_qp(qp, &step.attr, step.mask), 0);
}

// More frames than Valgrind records, and all the same for any caller.
template <int count>
void under_layers(const Body& body) {
  if constexpr (count == 0) {
    body();
  } else {
    under_layers<count - 1>(body);
  }
}

void old_caller(const Body& body) {
  under_layers<20>(body);
}

void new_caller(const Body& body) {
  under_layers<20>(body);
}

void expect_from_both_callers(const std::string& error, const Body& body) {
  expect_error(error, "old_caller");
  expect_error(error, "new_caller");
  old_caller(body);
  new_caller(body);
}

CASE(path_to_a_command) {
  Verbs verbs;
  expect_from_both_callers(kUnsetQkey, [&] { forget_qkey(verbs, verbs.create_qp(IBV_QPT_UD)); });
}

CASE(path_to_a_misuse) {
  Verbs verbs;
  ibv_qp* qp = verbs.connected_pair().a;
  expect_from_both_callers("is not the key of any MR", [&] {
    char byte = 0;
    ibv_sge entry = {address_of(byte), 1, 0x1234};
    ibv_recv_wr receive = {1, nullptr, &entry, 1}, *bad = nullptr;
    CHECK_EQ(ibv_post_recv(qp, &receive, &bad), 0);
  });
}

CASE(path_to_a_jump_inside_libibverbs) {
  Verbs verbs;
  expect_from_both_callers("Conditional jump", [&] {
    ibv_srq_init_attr limits;
    poison(limits);
    limits.srq_context = nullptr;
    limits.attr = {8, 1, 0};
    CHECK_EQ(ibv_destroy_srq(ibv_create_srq(verbs.pd, &limits)), 0);
  });
}

// The provider goes another way for a QP that has left RESET.
CASE(path_that_differs_only_in_the_library) {
  Verbs verbs;
  ibv_qp* qp = verbs.create_qp(IBV_QPT_UD);
  expect_report(kUnsetQkey);
  for (int round = 0; round < 3; ++round) forget_qkey(verbs, qp);
  expect_log("3 errors from 1 contexts");
}

// NOLINTNEXTLINE(misc-no-recursion)
void recurse(Verbs& verbs, int depth) {
  forget_qkey(verbs, verbs.create_qp(IBV_QPT_UD));
  if (depth > 1) recurse(verbs, depth - 1);
}

CASE(path_through_a_recursion) {
  Verbs verbs;
  expect_report(kUnsetQkey);
  recurse(verbs, 20);
  expect_log("20 errors from 2 contexts");
}

CASE(path_to_an_ordinary_error_stays_memchecks) {
  const Verbs verbs;
  const Body jump = [] {
    int value = 0;
    poison(value);
    if (value != 0) abort();
  };
  expect_error("Conditional jump");
  old_caller(jump);
  new_caller(jump);
  expect_log("2 errors from 1 contexts");
}

}  // namespace
