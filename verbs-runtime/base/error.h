// SPDX-License-Identifier: GPL-2.0-or-later
// The two ways to fail: a client's call gets an errno, or uverbs-run itself cannot go on.
#pragma once

#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <string>

namespace runtime {

// Ends the client's system call with this errno.
struct Refusal {
  int error;
};

[[noreturn]] inline void refuse(int error) {
  throw Refusal{error};
}

inline void require(bool condition, int error = EINVAL) {
  if (!condition) refuse(error);
}

[[noreturn]] inline void fail_with_errno(const std::string& what) {
  throw std::runtime_error(what + ": " + std::strerror(errno));
}

}  // namespace runtime
