// Calls that do not return: by cancellation, by longjmp, or with the process.
#include <pthread.h>
#include <rdma/rdma_cma.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csetjmp>
#include <csignal>

#include "tests/library/sweep.h"

using namespace support;

namespace {

sigjmp_buf g_way_out;
int g_unset;

// The library faults on the struct, in the middle of the call. The PD is undefined but right.
void fault_in_create_ah(ibv_pd* pd) {
  void* page = mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  define({page, 4096});
  poison(bytes_of(pd));
  ibv_create_ah(pd, static_cast<ibv_ah_attr*>(page));
  fail("it has returned");
}

void leave_by_longjmp(ibv_pd* pd, void (*handler)(int)) {
  signal(SIGSEGV, handler);
  if (sigsetjmp(g_way_out, 1) == 0) fault_in_create_ah(pd);
  signal(SIGSEGV, SIG_DFL);
}

void jump(int /*signal*/) {
  siglongjmp(g_way_out, 1);
}

// Its frame spans that of the call which was left, and writes nothing over it.
void create_ah_far_down(ibv_pd* pd, ibv_ah_attr* attr) {
  char untouched[16384];
  poison(untouched);
  ibv_create_ah(pd, attr);
}

}  // namespace

CASE(leaving_by_longjmp) {
  Verbs verbs;
  ibv_ah_attr attr = verbs.ah_attr();
  poison(attr.grh.hop_limit);
  expect_error("ibv_create_ah(pd) contains uninitialised", "fault_in_create_ah");
  expect_error("attr.grh.hop_limit) points to uninitialised", "create_ah_far_down");
  leave_by_longjmp(verbs.pd, jump);
  create_ah_far_down(verbs.pd, &attr);
  CHECK_EQ(error_count(), 2);
}

// On ppc64le, Valgrind has room for 16 wrapped calls that have not returned.
CASE(leaving_by_longjmp_many_times) {
  Verbs verbs;
  expect_error("ibv_create_ah(pd) contains uninitialised", "fault_in_create_ah");
  for (int count = 0; count < 40; ++count) leave_by_longjmp(verbs.pd, jump);
}

CASE(leaving_through_a_handler_with_a_bug_of_its_own) {
  Verbs verbs;
  poison(g_unset);
  expect_error("ibv_create_ah(pd) contains uninitialised");
  expect_error("Conditional jump");
  leave_by_longjmp(verbs.pd, [](int signal) {
    if (g_unset != 0) _exit(1);
    jump(signal);
  });
}

CASE(leaving_with_the_process) {
  expect_error("ibv_create_ah(pd) contains uninitialised", "fault_in_create_ah");
  const pid_t child = fork();
  if (child == 0) fault_in_create_ah(Verbs().pd);
  int status = 0;
  CHECK_EQ(waitpid(child, &status, 0), child);
  CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
}

// The request is pending before the call, and takes effect at the library's write().
CASE(leaving_by_cancellation) {
  static bool has_unwound;
  rdma_event_channel* channel = rdma_create_event_channel();
  rdma_cm_id* id = nullptr;
  CHECK_EQ(rdma_create_id(channel, &id, nullptr, RDMA_PS_TCP), 0);
  poison(bytes_of(channel));
  const auto wait_for_event = [](void* its_channel) -> void* {
    const struct Guard {
      ~Guard() { has_unwound = true; }
    } guard;
    pthread_cancel(pthread_self());
    rdma_cm_event* event = nullptr;
    rdma_get_cm_event(static_cast<rdma_event_channel*>(its_channel), &event);
    return nullptr;
  };
  expect_error("rdma_get_cm_event(channel) contains uninitialised");
  pthread_t thread;
  void* result = nullptr;
  CHECK_EQ(pthread_create(&thread, nullptr, wait_for_event, channel), 0);
  CHECK_EQ(pthread_join(thread, &result), 0);
  CHECK(result == PTHREAD_CANCELED && has_unwound);
  CHECK_EQ(error_count(), 1);
}
