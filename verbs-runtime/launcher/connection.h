// SPDX-License-Identifier: GPL-2.0-or-later
// A launcher's way to its fabric's server, which is in this process unless the fabric is shared.
#pragma once

#include "verbs-runtime/control/line.h"
#include "verbs-runtime/server/server.h"

namespace runtime {

struct FabricEnded : std::runtime_error {
  FabricEnded() : runtime_error("the fabric has ended: its server was killed") {}
};

class Connection {
 public:
  // `own` is null if the server is another process.
  Connection(EventLoop& loop, Fd socket, Server* own = nullptr);

  // Returns the answer's text, and throws a refusal's.
  std::string ask(const control::Message& request, const std::vector<int>& descriptors = {});
  // Runs the loop. Throws FabricEnded if the server goes first.
  void run_until(const std::function<bool()>& is_done);
  // If the fabric ends with us, it has left nothing behind when this returns.
  void leave();

  // Answers the server's requests, through the line.
  std::function<void(const control::Message&, control::Line&)> serve;

 private:
  void run_while_open(const std::function<bool()>& is_done);

  EventLoop& loop_;
  Server* own_;
  control::Line line_;
};

}  // namespace runtime
