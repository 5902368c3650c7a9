// How libibverbs finds the devices: netlink, which alone tells some providers theirs, and sysfs.
#pragma once

#include <deque>

#include "tests/providers/kernel/device.h"
#include "verbs-runtime/server/trapped_call.h"

namespace mock {

using Devices = std::deque<Device>;

// A temporary directory to set SYSFS_PATH to.
class Sysfs {
 public:
  explicit Sysfs(const Devices& devices);
  Sysfs(const Sysfs&) = delete;
  ~Sysfs();

  const std::string& root() const { return root_; }

 private:
  void add(const Device& device) const;
  void put(const std::string& path, const std::string& line) const;

  std::string root_;
};

// A NETLINK_RDMA socket. Its stand-in is never used: every call on it is answered here.
class Netlink : public runtime::File {
 public:
  static runtime::Fd open(const Devices& devices, runtime::FileTable& files);

  explicit Netlink(const Devices& devices) : devices_(devices) {}

  // Takes bind, getsockname, sendmsg or recvmsg, and returns its result.
  int64_t serve(runtime::TrappedCall& call);

 private:
  void answer(std::string& request);

  const Devices& devices_;
  uint32_t port_ = 0;
  std::deque<std::string> replies_;
};

}  // namespace mock
