// SPDX-License-Identifier: GPL-2.0-or-later
// A fabric with its files, and the launchers whose commands run on it.
#pragma once

#include <poll.h>

#include <list>

#include "verbs-runtime/cm/connection_manager.h"
#include "verbs-runtime/server/guest.h"
#include "verbs-runtime/server/temporary_directory.h"
#include "verbs-runtime/uverbs/driver.h"

namespace runtime {

class Server final : private Explainer {
 private:
  // The last member waits for this to close, so it comes first and goes last.
  Fd last_farewell_;
  TemporaryDirectory directory_;
  Topology topology_;

 public:
  // `entrance` listens for other launchers, if the fabric is shared.
  Server(EventLoop& loop, const Driver& driver, const Topology::Shape& shape, Fd entrance = {});
  ~Server() override;

  void admit(Fd socket) { guests_.emplace_back(*this, std::move(socket)); }
  // Runs the fabric, and the rest of the loop, until `is_done` holds.
  void run_until(const std::function<bool()>& is_done);
  // Whether no launcher needs the fabric, nor is the first still to join.
  bool is_deserted() const;

  // For the guests.
  Fd open(const Node& node, Abi abi);
  void follow(Guest& owner, const Stray& stray, pid_t process, const Hold& hold);
  void welcome();
  void see_off(const control::Line& line);
  // Failures are put into words, and traffic into frames, only while somebody wants them.
  void count_the_audience();

  FileTree tree;
  Fabric fabric;
  FileTable files;

 private:
  void tell(const Incident& incident) override;
  void count_flush(const Incident& cause) override;
  void listen_on(const Fd& socket);
  void sweep();

  const Driver& driver_;
  ConnectionManager connections_;
  Fd entrance_, inner_door_;
  Timer door_pause_;
  std::list<Guest> guests_;
  std::set<Inode> strays_;
  bool has_had_members_ = false;
};

// A ppoll() that a signal may cut short.
void wait_for(std::span<pollfd> sources, Nanoseconds longest);

// Lets the server wake promptly and open many files. A command must not inherit this.
void tune_own_process();

}  // namespace runtime
