// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/control/sockets.h"

#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>

#include "verbs-runtime/base/error.h"

namespace runtime::control {

namespace {

constexpr size_t kMostDescriptors = 4;

struct Envelope {
  Envelope(const char* bytes, size_t size) : data{const_cast<char*>(bytes), size} {}

  iovec data;
  alignas(cmsghdr) char control[CMSG_SPACE(kMostDescriptors * sizeof(int))] = {};
  msghdr header{
      .msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};

  cmsghdr* rights() { return reinterpret_cast<cmsghdr*>(control); }
  int* descriptors() { return reinterpret_cast<int*>(CMSG_DATA(rights())); }
};

Fd new_socket(int flags) {
  Fd made(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | flags, 0));
  if (!made) fail_with_errno("socket");
  return made;
}

// `call` is bind or connect.
bool reach(int (*call)(int, const sockaddr*, socklen_t), const Fd& socket,
           const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  const size_t length = path.copy(address.sun_path, sizeof address.sun_path);
  return call(socket.get(), reinterpret_cast<sockaddr*>(&address),
              offsetof(sockaddr_un, sun_path) + length) == 0;
}

uid_t user_of(const Fd& socket) {
  ucred peer{.uid = static_cast<uid_t>(-1)};
  socklen_t size = sizeof peer;
  getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size);
  return peer.uid;
}

}  // namespace

bool send_packet(const Fd& socket, std::string_view bytes, std::span<const Fd> descriptors) {
  Envelope envelope(bytes.data(), bytes.size());
  const size_t count = std::min(descriptors.size(), kMostDescriptors);
  *envelope.rights() = {
      .cmsg_len = CMSG_LEN(count * sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  for (size_t index = 0; index < count; ++index)
    envelope.descriptors()[index] = descriptors[index].get();
  envelope.header.msg_controllen = count == 0 ? 0 : CMSG_SPACE(count * sizeof(int));
  return syscall(SYS_sendmsg, socket.get(), &envelope.header, MSG_NOSIGNAL, kOwnSendmsg) >= 0;
}

bool receive_packet(const Fd& socket, size_t longest, Packet& packet) {
  packet.bytes.resize(longest);
  Envelope envelope(packet.bytes.data(), longest);
  errno = 0;
  const ssize_t size = recvmsg(socket.get(), &envelope.header, MSG_CMSG_CLOEXEC);
  if (size <= 0) return false;
  packet.bytes.resize(size);
  if (envelope.header.msg_controllen == 0 || envelope.rights()->cmsg_type != SCM_RIGHTS)
    return true;
  const size_t count = (envelope.rights()->cmsg_len - CMSG_LEN(0)) / sizeof(int);
  for (const int fd : std::span(envelope.descriptors(), count)) packet.descriptors.emplace_back(fd);
  return true;
}

std::array<Fd, 2> socket_pair() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
    fail_with_errno("socketpair");
  return {Fd(ends[0]), Fd(ends[1])};
}

Address Address::of_fabric(const std::string& name) {
  return {'\0' + ("uverbs-run/" + std::to_string(geteuid()) + "/" + name), "the fabric " + name};
}

Address Address::in_directory(const std::string& root) {
  // By way of a descriptor, as an address holds only 108 bytes.
  Fd directory = Fd::open(root, O_PATH | O_DIRECTORY);
  if (!directory) fail_with_errno("cannot reach the fabric in " + root);
  std::string path = directory.path() + "/control";
  return {std::move(path), "the fabric in " + root, std::move(directory)};
}

Fd Address::listen() const {
  Fd socket = new_socket(SOCK_NONBLOCK);
  if (reach(bind, socket, path_) && ::listen(socket.get(), SOMAXCONN) == 0) return socket;
  if (errno != EADDRINUSE) fail_with_errno("cannot make the socket of " + description_);
  return {};
}

Fd Address::connect() const {
  // Not blocking, or a stranger who never accepts could make it hang.
  Fd socket = new_socket(SOCK_NONBLOCK);
  if (!reach(::connect, socket, path_)) {
    if (errno != ECONNREFUSED && errno != EAGAIN) fail_with_errno("cannot reach " + description_);
    return {};
  }
  if (const uid_t owner = user_of(socket); owner != geteuid()) {
    throw std::runtime_error("cannot reach " + description_ + ": its socket belongs to user " +
                             std::to_string(owner));
  }
  return socket;
}

Fd accept_own_user(const Fd& listener) {
  Fd caller(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
  if (caller && user_of(caller) == geteuid()) return caller;
  return {};
}

}  // namespace runtime::control
