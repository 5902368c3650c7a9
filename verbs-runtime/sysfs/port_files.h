// SPDX-License-Identifier: GPL-2.0-or-later
// A port's directory in sysfs. Nothing tells us of a read, so it is true at all times.
#pragma once

#include <deque>
#include <vector>

#include "verbs-runtime/device/port.h"
#include "verbs-runtime/sysfs/live_file.h"
#include "verbs-runtime/sysfs/sysfs_directory.h"

namespace runtime {

class PortFiles {
 public:
  // Fills `directory`. New files are prepared in `workshop`, which clients do not list.
  PortFiles(Port& port, const SysfsDirectory& directory, std::string workshop);
  PortFiles(const PortFiles&) = delete;
  ~PortFiles() { port_.counters.on_change = nullptr; }

  // The port's state or addresses have changed. A file that cannot be written stays as it was.
  void update();

 private:
  void add_gids(const SysfsDirectory& directory);
  void add_counters(SysfsDirectory directory);
  // An empty line removes it.
  bool replace(const std::string& name, const std::string& line) const;

  Port& port_;
  std::string path_, workshop_;
  LiveFile state_, physical_state_;
  std::deque<LiveFile> counters_;  // by Counters::Counter
  std::vector<PortAddress> listed_;
};

}  // namespace runtime
