// What processes do around their commands: signals, threads that end, and exec.

#include <fcntl.h>
#include <pthread.h>
#include <rdma/rdma_cma.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "tests/support/cases.h"
#include "tests/support/raw.h"
#include "tests/support/verbs.h"

using namespace support;

namespace {

volatile sig_atomic_t signals_seen = 0;

void signal_every(long microseconds, int flags) {
  struct sigaction action = {};
  action.sa_handler = [](int) { signals_seen = signals_seen + 1; };
  action.sa_flags = flags;
  CHECK(sigaction(SIGUSR1, &action, nullptr) == 0);
  sigevent event = {};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGUSR1;
  timer_t timer = nullptr;
  const itimerspec period = {{0, microseconds * 1000}, {0, microseconds * 1000}};
  CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
  CHECK(timer_settime(timer, 0, &period, nullptr) == 0);
}

ibv_wc_status write_remotely(Verbs& verbs, ibv_qp* qp, uint64_t address, uint32_t key) {
  static const char text[] = "intruder";
  ibv_sge entry = {reinterpret_cast<uintptr_t>(text), sizeof text, 0};
  ibv_send_wr request = {}, *bad = nullptr;
  request.sg_list = &entry;
  request.num_sge = 1;
  request.opcode = IBV_WR_RDMA_WRITE;
  request.send_flags = IBV_SEND_SIGNALED | IBV_SEND_INLINE;
  request.wr.rdma = {address, key};
  CHECK(ibv_post_send(qp, &request, &bad) == 0);
  return verbs.wait_for_completion().status;
}

}  // namespace

// Run twice, a create would use up a handle and a destroy would fail.
CASE(a_command_that_a_signal_restarts_runs_once) {
  Verbs verbs;
  signal_every(200, SA_RESTART);
  uint32_t handle = 0;
  for (int round = 0; round < 2000 || signals_seen < 1000; ++round) {
    ibv_pd* pd = ibv_alloc_pd(verbs.context);
    CHECK(pd);
    if (round == 0) handle = pd->handle;
    CHECK_EQ(pd->handle, handle);
    CHECK_EQ(ibv_dealloc_pd(pd), 0);
  }
}

CASE(a_descriptor_that_a_signal_overtakes_is_made_once) {
  Verbs verbs;
  const int lowest = dup(0);
  close(lowest);
  const int first_node = open_uverbs();
  close(first_node);
  signal_every(300, SA_RESTART);
  for (int round = 0; round < 500 || signals_seen < 500; ++round) {
    ibv_comp_channel* channel = ibv_create_comp_channel(verbs.context);
    CHECK(channel);
    CHECK_EQ(channel->fd, lowest);
    CHECK_EQ(ibv_destroy_comp_channel(channel), 0);
    const int node = open("/dev/infiniband/uverbs0", O_RDWR);
    CHECK_EQ(node, first_node);
    close(node);
  }
}

CASE(unrelated_lookups_are_never_interrupted) {
  signal_every(100, 0);
  for (int round = 0; round < 5000 || signals_seen < 500; ++round) {
    struct stat status = {};
    CHECK_EQ(stat("/etc/passwd", &status), 0);
  }
}

CASE(unrelated_writes_are_never_interrupted) {
  Verbs verbs;
  FILE* file = tmpfile();
  signal_every(100, 0);
  long lines = 0;
  for (; lines < 5000 || signals_seen < 500; ++lines) {
    fputs("a line.\n", file);
    fflush(file);
  }
  CHECK_EQ(ftell(file), 8 * lines);
  fclose(file);
}

CASE(a_signal_interrupts_the_wait_for_an_event) {
  rdma_event_channel* channel = rdma_create_event_channel();
  CHECK(channel);
  signal_every(2000, 0);
  rdma_cm_event* event = nullptr;
  CHECK_EQ(rdma_get_cm_event(channel, &event), -1);
  CHECK_EQ(errno, EINTR);
}

// The handler runs during the wait, and the event that comes afterwards is not lost.
CASE(the_wait_for_an_event_is_restarted_on_request) {
  rdma_event_channel* channel = rdma_create_event_channel();
  rdma_cm_id* id = nullptr;
  CHECK(channel && rdma_create_id(channel, &id, nullptr, RDMA_PS_TCP) == 0);
  const auto resolve_later = [](void* argument) -> void* {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    while (signals_seen < 5) sched_yield();
    sockaddr_in address = local_address(7471);
    CHECK(rdma_resolve_addr(static_cast<rdma_cm_id*>(argument), nullptr,
                            reinterpret_cast<sockaddr*>(&address), 1000) == 0);
    return nullptr;
  };
  pthread_t thread;
  CHECK(pthread_create(&thread, nullptr, resolve_later, id) == 0);
  signal_every(2000, SA_RESTART);
  rdma_cm_event* event = nullptr;
  CHECK_EQ(rdma_get_cm_event(channel, &event), 0);
  CHECK_EQ(event->event, RDMA_CM_EVENT_ADDR_RESOLVED);
}

CASE(a_thread_works_on_after_the_main_one_has_ended) {
  const pid_t child = fork();
  if (child == 0) {
    static pthread_t main_thread = pthread_self();
    static Verbs& verbs = *new Verbs;
    const auto carry_on = [](void*) -> void* {
      pthread_join(main_thread, nullptr);
      static char buffer[16];
      const ibv_mr* mr = ibv_reg_mr(verbs.pd, buffer, sizeof buffer, kFullAccess);
      CHECK(mr);
      write_remotely(verbs, verbs.connected_pair().a, reinterpret_cast<uintptr_t>(buffer),
                     mr->rkey);
      _exit(strcmp(buffer, "intruder") == 0 ? 42 : 1);
    };
    pthread_t thread;
    CHECK(pthread_create(&thread, nullptr, carry_on, nullptr) == 0);
    syscall(SYS_exit, 0);
  }
  int status = 0;
  CHECK(waitpid(child, &status, 0) == child);
  CHECK_EQ(status, 42 << 8);
}

// The child registers memory in our context, so the key outlives its exec. The next program maps
// the same address, and exits with the first byte there.
CASE(a_key_does_not_reach_the_next_program_of_its_process) {
  constexpr uintptr_t kAddress = 0x7000000000;
  const char* script = R"(
import ctypes, sys
libc = ctypes.CDLL(None)
libc.mmap.restype = ctypes.c_void_p
page = libc.mmap(ctypes.c_void_p(0x7000000000), 4096, 3, 0x32, -1, 0)
print(flush=True)
sys.stdin.read()
sys.exit(ctypes.string_at(page, 1)[0]))";
  Verbs& verbs = *new Verbs;  // the child's region keeps its PD busy
  const QpPair pair = verbs.connected_pair();
  int up[2], down[2];
  CHECK(pipe2(up, O_CLOEXEC) == 0 && pipe2(down, O_CLOEXEC) == 0);
  const pid_t child = fork();
  if (child == 0) {
    void* page = mmap(reinterpret_cast<void*>(kAddress), 4096, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    const ibv_mr* mr = ibv_reg_mr(verbs.pd, page, 4096, kFullAccess);
    CHECK(mr && write(up[1], &mr->rkey, sizeof mr->rkey) > 0);
    char go = 0;
    CHECK(read(down[0], &go, 1) == 1 && strcmp(static_cast<char*>(page), "intruder") == 0);
    dup2(down[0], STDIN_FILENO);
    dup2(up[1], STDOUT_FILENO);
    execlp("python3", "python3", "-c", script, nullptr);
    fail("no python3");
  }
  close(up[1]);
  uint32_t key = 0;
  char mapped = 0;
  CHECK(read(up[0], &key, sizeof key) == sizeof key);
  CHECK_EQ(write_remotely(verbs, pair.a, kAddress, key), IBV_WC_SUCCESS);
  CHECK(write(down[1], "", 1) == 1 && read(up[0], &mapped, 1) == 1);
  CHECK_EQ(write_remotely(verbs, pair.a, kAddress, key), IBV_WC_REM_ACCESS_ERR);
  close(down[1]);
  int status = 0;
  CHECK(waitpid(child, &status, 0) == child);
  CHECK_EQ(status, 0);
}
