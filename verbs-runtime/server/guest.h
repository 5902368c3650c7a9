// SPDX-License-Identifier: GPL-2.0-or-later
// A launcher, as its fabric's server sees it: its requests, its family's calls and its outputs.
#pragma once

#include "verbs-runtime/control/line.h"
#include "verbs-runtime/server/commentary.h"
#include "verbs-runtime/server/dispatcher.h"
#include "verbs-runtime/wire/capture.h"

namespace runtime {

class Server;

class Guest {
 public:
  Guest(Server& server, Fd socket);

  bool has_gone() const { return !line_.is_open(); }
  // Whether the fabric has to last for it.
  bool is_member() const { return is_member_ && !has_gone(); }
  // Null unless it has a family.
  Dispatcher* dispatcher() const { return dispatcher_.get(); }
  Commentary* commentary() { return commentary_ ? &*commentary_ : nullptr; }
  bool captures() const { return capture_.has_value(); }
  void capture(Bytes frame);

  // `process` is 0 if any of its family may get the descriptor.
  void follow(const Inode& inode, pid_t process, const Hold& hold);
  void forget(const Inode& inode);

 private:
  void serve(control::Delivery request);
  std::string carry_out(control::Delivery& request);
  void attach(control::Delivery& request);
  void borrow(pid_t process, const Hold& hold);
  void leave();

  Server& server_;
  control::Line line_;
  bool is_member_ = false, follows_ = false;
  Fd errors_;
  std::optional<Commentary> commentary_;
  std::optional<wire::Capture> capture_;
  Timer capture_flush_;
  std::shared_ptr<Dispatcher> dispatcher_;
};

}  // namespace runtime
