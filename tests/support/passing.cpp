// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/support/passing.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cstring>

#include "tests/support/cases.h"

namespace support {

namespace {

struct Envelope {
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
  msghdr message = {.msg_control = control, .msg_controllen = sizeof control};
};

}  // namespace

void send_descriptor(int socket, int fd) {
  Envelope envelope;
  *CMSG_FIRSTHDR(&envelope.message) = {CMSG_LEN(sizeof fd), SOL_SOCKET, SCM_RIGHTS};
  memcpy(CMSG_DATA(CMSG_FIRSTHDR(&envelope.message)), &fd, sizeof fd);
  CHECK_EQ(sendmsg(socket, &envelope.message, 0), 0);
}

int receive_descriptor(int socket) {
  Envelope envelope;
  CHECK_EQ(recvmsg(socket, &envelope.message, 0), 0);
  int fd = -1;
  memcpy(&fd, CMSG_DATA(CMSG_FIRSTHDR(&envelope.message)), sizeof fd);
  return fd;
}

int passed_over_a_socket(int fd) {
  int ends[2];
  CHECK_EQ(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends), 0);
  send_descriptor(ends[0], fd);
  const int copy = receive_descriptor(ends[1]);
  close(ends[0]);
  close(ends[1]);
  return copy;
}

}  // namespace support
