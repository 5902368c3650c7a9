// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/control/listeners.h"

#include <poll.h>
#include <sys/inotify.h>

#include <filesystem>

#include "verbs-runtime/base/error.h"

namespace runtime {

namespace {

std::string directory_in(const std::string& root) {
  return root + "/listeners/";
}

}  // namespace

void create_listener_directory(const std::string& root) {
  std::filesystem::create_directory(directory_in(root), root);
}

void mark_listener(const std::string& root, uint16_t port, bool listening) {
  const std::string path = directory_in(root) + std::to_string(port);
  if (listening) {
    Fd::open(path, O_WRONLY | O_CREAT, 0644);
  } else {
    unlink(path.c_str());
  }
}

bool is_listening(const std::string& root, uint16_t port) {
  return access((directory_in(root) + std::to_string(port)).c_str(), F_OK) == 0;
}

bool wait_for_listener(const std::string& root, uint16_t port, Nanoseconds deadline) {
  const std::string directory = directory_in(root);
  const Fd changes(inotify_init1(IN_CLOEXEC | IN_NONBLOCK));
  if (!changes || inotify_add_watch(changes.get(), directory.c_str(), IN_CREATE) < 0)
    fail_with_errno("cannot watch " + directory);

  while (!is_listening(root, port)) {
    const Nanoseconds left = deadline - now();
    if (left <= 0) return false;
    pollfd readable{changes.get(), POLLIN, 0};
    poll(&readable, 1, static_cast<int>(left / kMillisecond) + 1);
    for (char events[4096]; read(changes.get(), events, sizeof events) > 0;) continue;
  }
  return true;
}

}  // namespace runtime
