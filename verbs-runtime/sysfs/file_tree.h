// SPDX-License-Identifier: GPL-2.0-or-later
// The files by which programs discover the devices: a private sysfs and /dev/infiniband.
#pragma once

#include <map>
#include <span>

#include "verbs-runtime/base/file.h"
#include "verbs-runtime/device/topology.h"
#include "verbs-runtime/sysfs/port_files.h"

namespace runtime {

class FileTree {
 public:
  // Fills `root`, an empty directory.
  FileTree(Topology& topology, std::string root);
  FileTree(const FileTree&) = delete;

  // The absolute directories that the tree stands in for. Each exists under root().
  static std::span<const char* const> places();

  const std::string& root() const { return root_; }
  std::string sysfs() const { return root_ + "/sys"; }
  void update(const Port& port) { ports_.at(&port).update(); }

  // Our file for an absolute path that belongs to RDMA devices; otherwise empty.
  std::string redirect(const std::string& path) const;
  // The node that one of our files stands for, or null.
  const Node* node_at(const std::string& our_path) const;

 private:
  void add_device(Device& device, const SysfsDirectory& directory);

  const Topology& topology_;
  std::string root_;
  std::map<const Port*, PortFiles> ports_;
};

}  // namespace runtime
