// SPDX-License-Identifier: GPL-2.0-or-later
// A descriptor of the device works under any number, in any process that gets it.

#include <fcntl.h>
#include <rdma/rdma_user_cm.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <thread>

#include "tests/support/cases.h"
#include "tests/support/passing.h"
#include "tests/support/raw.h"

using namespace support;

namespace {

constexpr int kLowNumber = 50;

void check_is_rdma_cm(int fd) {
  uint32_t id = UINT32_MAX;
  const rdma_ucm_create_id create = {.response = address_of(id), .ps = RDMA_PS_TCP};
  CHECK_EQ(send_rdma_cm(fd, RDMA_USER_CM_CMD_CREATE_ID, create, sizeof id), 0);
  CHECK(id != UINT32_MAX);
  struct stat status = {};
  CHECK_EQ(fstat(fd, &status), 0);
  CHECK(S_ISCHR(status.st_mode) && status.st_rdev == makedev(10, 58));
}

pid_t in_a_child(const Body& body) {
  const pid_t child = fork();
  if (child != 0) return child;
  body();
  _exit(0);
}

void check_ends_well(pid_t child) {
  int status = -1;
  CHECK_EQ(waitpid(child, &status, 0), child);
  CHECK_EQ(status, 0);
}

char state_in(const std::string& status_file, const std::string& label) {
  char text[4096] = {};
  const int file = open(status_file.c_str(), O_RDONLY);
  CHECK(read(file, text, sizeof text - 1) > 0);
  close(file);
  return strstr(text, (label + ":\t").c_str())[label.size() + 2];
}

bool is_traced() {
  return state_in("/proc/self/status", "TracerPid") != '0';
}

void wait_until_asleep(pid_t thread) {
  while (state_in("/proc/" + std::to_string(thread) + "/status", "State") != 'S') sched_yield();
}

CASE(copy_by_dup_needs_no_tracing) {
  const int original = open_rdma_cm();
  const int copy = dup(original), closing = fcntl(original, F_DUPFD_CLOEXEC, 3);
  close(original);
  check_is_rdma_cm(copy);
  check_is_rdma_cm(closing);
  CHECK_EQ(fcntl(copy, F_GETFD), 0);
  CHECK_EQ(fcntl(closing, F_GETFD), FD_CLOEXEC);
  CHECK(!is_traced());
}

CASE(copy_shares_the_files_flags) {
  const int original = open_rdma_cm(), copy = dup(original);
  CHECK_EQ(fcntl(original, F_SETFL, O_NONBLOCK), 0);
  CHECK(fcntl(copy, F_GETFL) & O_NONBLOCK);
}

CASE(copy_under_a_chosen_number) {
  const int original = open_rdma_cm();
  CHECK_EQ(dup2(original, kLowNumber), kLowNumber);
  CHECK_EQ(dup3(original, kLowNumber + 1, O_CLOEXEC), kLowNumber + 1);
  CHECK_EQ(fcntl(original, F_DUPFD, 1000), 1000);
  close(original);
  for (const int copy : {kLowNumber, kLowNumber + 1, 1000, dup(kLowNumber)}) check_is_rdma_cm(copy);
}

CASE(copy_in_a_new_thread_and_a_new_process) {
  const int copy = dup2(open_rdma_cm(), kLowNumber);
  std::thread(check_is_rdma_cm, copy).join();
  check_ends_well(in_a_child([&] { check_is_rdma_cm(copy); }));
}

CASE(copy_sent_to_a_process_that_was_waiting) {
  int ends[2];
  CHECK_EQ(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends), 0);
  const pid_t child = in_a_child([&] { check_is_rdma_cm(receive_descriptor(ends[1])); });
  wait_until_asleep(child);
  const int original = open_rdma_cm();
  send_descriptor(ends[0], original);
  close(original);
  check_ends_well(child);
}

CASE(copy_passed_on_twice) {
  check_is_rdma_cm(passed_over_a_socket(passed_over_a_socket(open_rdma_cm())));
}

CASE(copy_taken_by_pidfd) {
  const long self = syscall(SYS_pidfd_open, getpid(), 0);
  check_is_rdma_cm(static_cast<int>(syscall(SYS_pidfd_getfd, self, open_rdma_cm(), 0)));
}

CASE(copy_interrupts_nobodys_wait) {
  int wake[2];
  CHECK_EQ(pipe(wake), 0);
  const pid_t bystander = in_a_child([&] {
    const int poller = epoll_create1(0);
    epoll_event event = {.events = EPOLLIN};
    CHECK_EQ(epoll_ctl(poller, EPOLL_CTL_ADD, wake[0], &event), 0);
    CHECK_EQ(epoll_wait(poller, &event, 1, -1), 1);
  });
  wait_until_asleep(bystander);
  check_is_rdma_cm(passed_over_a_socket(open_rdma_cm()));
  CHECK_EQ(write(wake[1], "", 1), 1);
  check_ends_well(bystander);
}

CASE(copy_leaves_signals_and_job_control_alone) {
  const pid_t child = in_a_child([] {
    const int copy = dup2(open_rdma_cm(), kLowNumber);
    static volatile sig_atomic_t handled = 0;
    std::signal(SIGUSR1, [](int) { handled = 1; });
    raise(SIGUSR1);
    CHECK(handled);
    raise(SIGSTOP);
    check_is_rdma_cm(copy);
  });
  int status = 0;
  CHECK(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
  kill(child, SIGCONT);
  check_ends_well(child);
}

CASE(copy_is_followed_only_while_it_is_open) {
  const int original = open_rdma_cm(), copy = dup2(original, kLowNumber);
  check_is_rdma_cm(copy);
  close(original);
  close(copy);
  while (is_traced()) sched_yield();
}

CASE(copy_of_another_file_is_left_to_the_kernel) {
  open_rdma_cm();
  int ends[2];
  CHECK_EQ(pipe(ends), 0);
  const int device = open_rdma_cm(), lowest = dup(0);
  close(lowest);
  CHECK_EQ(dup2(ends[1], device), device);
  CHECK_EQ(dup(device), lowest);
  CHECK_EQ(write(device, "ab", 2), 2);
  CHECK_EQ(write(passed_over_a_socket(device), "cd", 2), 2);
  char text[5] = {};
  CHECK_EQ(read(ends[0], text, 4), 4);
  CHECK_EQ(std::string(text), "abcd");
  CHECK(!is_traced());
}

CASE(nodes_beyond_the_room_for_them) {
  std::vector<int> nodes(200);
  for (int& node : nodes) node = open_rdma_cm();
  for (const int node : nodes) check_is_rdma_cm(node);
}

CASE(nodes_replace_no_open_file) {
  const int first = open_rdma_cm();
  CHECK_EQ(dup2(open("/dev/null", O_WRONLY), first), first);
  CHECK(open_rdma_cm() != first);
}

CASE(nodes_under_a_lowered_limit) {
  const rlimit few = {32, 32};
  CHECK_EQ(setrlimit(RLIMIT_NOFILE, &few), 0);
  check_is_rdma_cm(open_rdma_cm());
}

}  // namespace
