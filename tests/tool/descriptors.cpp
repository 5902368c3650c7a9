// A descriptor is known by what it is, however the program came by it.

#include <fcntl.h>
#include <rdma/rdma_user_cm.h>
#include <sys/ioctl.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

#include "tests/support/cases.h"
#include "tests/support/passing.h"
#include "tests/support/raw.h"

namespace {

using namespace support;

constexpr char kNamedReport[] = "rdma_cm(LISTEN.backlog)";

std::vector<uint8_t> listen_with_undefined_backlog() {
  rdma_ucm_listen listen = {1234, 0};
  poison(listen.backlog);
  return frame_for_rdma_cm(RDMA_USER_CM_CMD_LISTEN, listen);
}

void expect_decoded(int fd) {
  expect_report(kNamedReport);
  write_bytes(fd, listen_with_undefined_backlog());
}

void expect_checked_whole(int fd) {
  expect_report("write(buf)");
  write_bytes(fd, listen_with_undefined_backlog());
}

// So that the tool has an answer for this number to get wrong later.
int already_written_to(int fd) {
  write_bytes(fd, frame_for_rdma_cm(RDMA_USER_CM_CMD_LISTEN, rdma_ucm_listen{1234, 0}));
  return fd;
}

int open_null() {
  return open("/dev/null", O_WRONLY);
}

int open_null_as(int number) {
  const int fd = open_null();
  return fd == number ? fd : fcntl(fd, F_DUPFD, number);
}

// The device's next descriptor need not be the lowest that is free.
int next_number_of_the_device() {
  const int fd = open_rdma_cm();
  close(fd);
  return fd;
}

CASE(opened) {
  expect_decoded(open_rdma_cm());
}

CASE(another_character_device) {
  expect_checked_whole(open_null());
}

CASE(duplicated) {
  const int original = open_rdma_cm(), copy = dup(original);
  close(original);
  expect_decoded(copy);
}

CASE(duplicated_by_fcntl) {
  expect_decoded(fcntl(open_rdma_cm(), F_DUPFD_CLOEXEC, 700));
}

CASE(duplicated_onto_a_file) {
  expect_decoded(dup2(open_rdma_cm(), already_written_to(open_null())));
}

CASE(replaced_by_a_file) {
  expect_checked_whole(dup3(open_null(), already_written_to(open_rdma_cm()), 0));
}

CASE(received) {
  expect_decoded(passed_over_a_socket(open_rdma_cm()));
}

CASE(number_reused_for_a_file) {
  const int fd = already_written_to(open_rdma_cm());
  close(fd);
  CHECK_EQ(open_null_as(fd), fd);
  expect_checked_whole(fd);
}

CASE(number_reused_for_the_device) {
  const int fd = already_written_to(open_null_as(next_number_of_the_device()));
  close(fd);
  CHECK_EQ(open_rdma_cm(), fd);
  expect_decoded(fd);
}

CASE(number_reused_after_close_range) {
  const int fd = already_written_to(open_rdma_cm());
  CHECK_EQ(close_range(fd, fd, 0), 0);
  CHECK_EQ(open_null_as(fd), fd);
  expect_checked_whole(fd);
}

CASE(number_written_to_before_it_was_open) {
  const int fd = already_written_to(next_number_of_the_device());
  CHECK_EQ(open_rdma_cm(), fd);
  expect_decoded(fd);
}

CASE(inherited_by_fork) {
  const int fd = already_written_to(open_rdma_cm());
  if (fork() == 0) {
    expect_decoded(fd);
    _exit(0);
  }
  wait(nullptr);
}

CASE(piece_of_a_writev) {
  std::vector<uint8_t> frame = listen_with_undefined_backlog();
  const iovec piece = {frame.data(), frame.size()};
  expect_report(kNamedReport);
  CHECK_EQ(writev(open_rdma_cm(), &piece, 1), -1);
}

CASE(verbs_ioctl_on_another_device) {
  ib_uverbs_ioctl_hdr header = {};
  poison(header.reserved1);
  expect_report("ioctl(generic)");
  CHECK_EQ(ioctl(open_null(), RDMA_VERBS_IOCTL, &header), -1);
}

// The tool must know that both numbers name one file, whose objects outlive either.
void destroy_twice_through(int (*other_number_for)(int)) {
  const int fd = open_uverbs();
  uint64_t context[5];
  const ib_uverbs_get_context get = {address_of(context)};
  CHECK_EQ(send_command(fd, Route::write, {IB_USER_VERBS_CMD_GET_CONTEXT, get, context}), 0);
  uint32_t pd[3];
  CHECK_EQ(send_command(fd, Route::write,
                        {IB_USER_VERBS_CMD_ALLOC_PD, ib_uverbs_alloc_pd{address_of(pd)}, pd}),
           0);
  const ib_uverbs_dealloc_pd dealloc = {pd[0]};
  const int other = other_number_for(fd);
  CHECK_EQ(send_command(other, Route::write, {IB_USER_VERBS_CMD_DEALLOC_PD, dealloc}), 0);
  close(other);
  expect_error("uverbs(DEALLOC_PD.pd_handle) names a destroyed PD", "It was destroyed");
  CHECK(send_command(fd, Route::write, {IB_USER_VERBS_CMD_DEALLOC_PD, dealloc}) != 0);
}

CASE(duplicate_shares_its_objects) {
  destroy_twice_through(dup);
}

CASE(received_copy_shares_its_objects) {
  destroy_twice_through(passed_over_a_socket);
}

// Run after an exec, with the device as descriptor 9.
CASE(exec_inherited) {
  expect_decoded(9);
}

}  // namespace
