// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/launcher/visit.h"

#include <thread>

#include "verbs-runtime/control/listeners.h"
#include "verbs-runtime/control/sockets.h"
#include "verbs-runtime/launcher/connection.h"

namespace runtime {

using control::Address;
using control::Kind;

namespace {

std::string enclosing_root(const std::string& option) {
  if (const char* root = std::getenv(kRootVariable)) return root;
  throw std::runtime_error(option + " works only inside another uverbs-run, or with --fabric");
}

// Empty if the fabric is not running.
std::string root_of(const std::string& fabric) {
  Fd socket = Address::of_fabric(fabric).connect();
  if (!socket) return {};
  EventLoop loop;
  try {
    return Connection(loop, std::move(socket)).ask({Kind::kVisit});
  } catch (const FabricEnded&) {
    return {};
  }
}

}  // namespace

void inject_at_once(const Settings& settings) {
  const std::string& name = settings.fabric;
  Fd socket = name.empty()
                  ? Address::in_directory(enclosing_root("--inject without a COMMAND")).connect()
                  : Address::of_fabric(name).connect();
  if (!socket) {
    throw std::runtime_error(name.empty() ? "the enclosing uverbs-run has ended"
                                          : "no fabric of yours named " + name + " is running");
  }
  EventLoop loop;
  Connection connection(loop, std::move(socket));
  for (const std::string& event : settings.injections)
    connection.ask({.kind = Kind::kInject, .text = event});
}

bool await_listener(const std::string& fabric, uint16_t port, double seconds) {
  const Nanoseconds deadline = now() + static_cast<Nanoseconds>(seconds * kSecond);
  if (fabric.empty()) return wait_for_listener(enclosing_root("--wait-listen"), port, deadline);
  // Nothing tells us when a fabric starts, or that another has taken over its name.
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
    const std::string root = root_of(fabric);
    if (!root.empty() && is_listening(root, port)) return true;
    if (now() >= deadline) return false;
  }
}

}  // namespace runtime
