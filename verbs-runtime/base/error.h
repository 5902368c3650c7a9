// SPDX-License-Identifier: GPL-2.0-or-later
// The two ways to fail: a client's call gets an errno, or uverbs-run itself cannot go on.
#pragma once

#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <string>

#include "verbs-runtime/base/reason.h"

namespace runtime {

// Ends the client's system call with this errno.
struct Refusal {
  int error;
  Reason reason;
  // Libraries meet it in their normal course, so it tells of no fault in the program.
  bool is_routine = false;
  // As an Incident's.
  std::string detail{};
};

template <class... Values>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(int error, Wording<sizeof...(Values)> wording,
                                                   const Values&... values) {
  throw Refusal{error, Reason(wording, values...)};
}

template <class... Values>
[[noreturn, gnu::cold, gnu::noinline]] void refuse_routinely(int error,
                                                             Wording<sizeof...(Values)> wording,
                                                             const Values&... values) {
  throw Refusal{error, Reason(wording, values...), true};
}

// The values are put into words only for a refusal, but they are always computed.
template <class... Values>
void require(bool condition, int error, Wording<sizeof...(Values)> wording,
             const Values&... values) {
  if (!condition) refuse(error, wording, values...);
}

template <class... Values>
void require(bool condition, Wording<sizeof...(Values)> wording, const Values&... values) {
  if (!condition) refuse(EINVAL, wording, values...);
}

// For a member that has to be zero, such as a reserved one.
inline void require_zero(uint64_t value, const char* member, int error = EINVAL) {
  require(value == 0, error, "{} is {x}, and must be 0", member, value);
}

// `limit_name` is a member of ibv_device_attr.
inline void require_within(uint64_t value, const char* member, uint64_t limit,
                           const char* limit_name) {
  require(value <= limit, "{} is {}, and the device's {} is {}", member, value, limit_name, limit);
}

// Where a system call of uverbs-run's own has failed, and has left its errno.
inline void require_resource(bool got, int error, const char* what) {
  if (!got) refuse(error, "uverbs-run itself could not get {} ({})", what, ErrorName{errno});
}

[[noreturn]] inline void fail_with_errno(const std::string& what) {
  throw std::runtime_error(what + ": " + std::strerror(errno));
}

}  // namespace runtime
