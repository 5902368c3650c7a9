// Pages that ibv_fork_init withholds from a child. It must be called before any registration, so
// these cases are a program of their own.

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

#include "tests/datapath/process.h"
#include "tests/support/verbs.h"

namespace datapath {
namespace {

constexpr const char* kWithheld = "Access to a page that ibv_fork_init withheld from this child";

CASES(fork_init) {
  ibv_fork_init();
}

// An MR on the second half of the first of two pages.
struct HalfPage {
  Verbs verbs;
  const Bytes memory = map_pages(2);
  ibv_mr* mr = verbs.register_memory(memory.first(kPage).from(kPage / 2));
};

CASE(child_writes_beside_an_mr) {
  const HalfPage run;
  expect_error(kWithheld, "shares a page with MR");
  CHECK_EQ(errors_in_a_child([&] { store_to(run.memory); }), 1);
}

CASE(child_reads_an_mr) {
  const HalfPage run;
  expect_error(kWithheld, "is in MR");
  CHECK_EQ(errors_in_a_child([&] { load_from(run.memory, kPage - 1); }), 1);
}

CASE(child_writes_the_next_page) {
  const HalfPage run;
  CHECK_EQ(errors_in_a_child([&] { store_to(run.memory, kPage); }), 0);
}

CASE(child_writes_where_an_mr_was) {
  HalfPage run;
  run.verbs.deregister(run.mr);
  CHECK_EQ(errors_in_a_child([&] { store_to(run.memory); }), 0);
}

CASE(child_maps_a_page_of_its_own_there) {
  const HalfPage run;
  CHECK_EQ(errors_in_a_child([&] { store_to(map_pages(1, run.memory.data)); }), 0);
}

CASE(child_uses_a_heap_that_has_lost_a_page) {
  Verbs verbs;
  std::vector<void*> blocks;
  blocks.reserve(20000);
  // Enough to use up the holes, so that the MR lies just before the heap's free end.
  while (blocks.size() < blocks.capacity()) blocks.push_back(malloc(16));
  const Bytes last(blocks.back(), 16);
  expect_error(kWithheld);
  verbs.register_memory(last);
  const auto allocate_and_touch = [&] {
    for (int i = 0; i < 1000; ++i) free(malloc(16));
    store_to(last);
    load_from(last);
  };
  CHECK_EQ(errors_in_a_child(allocate_and_touch), 1);
}

// It cannot even return from fork.
CASE(child_has_lost_its_stack) {
  Verbs verbs;
  auto* frame = static_cast<uint8_t*>(__builtin_frame_address(0));
  // The stack has been this deep, and so is mapped.
  constexpr size_t kDepth = 4096;
  verbs.register_memory({frame - kDepth, kDepth});
  expect_error(kWithheld, "That is the child's stack");
  const pid_t child = fork();
  include_log_of(child);
  int status = 0;
  CHECK(child > 0 && waitpid(child, &status, 0) == child && WIFSIGNALED(status));
}

CASE(parent_writes_beside_an_mr_after_a_fork) {
  const HalfPage run;
  CHECK_EQ(errors_in_a_child([] {}), 0);
  store_to(run.memory);
}

}  // namespace
}  // namespace datapath
