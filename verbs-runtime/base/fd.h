// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <string>
#include <utility>

namespace runtime {

// An owned descriptor.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Fd& operator=(Fd&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Fd() {
    if (fd_ >= 0) close(fd_);
  }

  static Fd open(const std::string& path, int flags, mode_t mode = 0) {
    return Fd(::open(path.c_str(), flags | O_CLOEXEC, mode));
  }

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }
  std::string path() const { return "/proc/self/fd/" + std::to_string(fd_); }

  Fd duplicate() const { return Fd(fcntl(fd_, F_DUPFD_CLOEXEC, 0)); }
  // Another open file on the same inode, with flags and a lifetime of its own.
  Fd reopen(int flags) const { return open(path(), flags); }

 private:
  int fd_ = -1;
};

// The contents of a file; empty if it cannot be read.
inline std::string read_file(const std::string& path) {
  const Fd file = Fd::open(path, O_RDONLY);
  std::string text;
  char block[16384];
  for (ssize_t got = 0; file && (got = read(file.get(), block, sizeof block)) > 0;) {
    text.append(block, got);
  }
  return text;
}

}  // namespace runtime
