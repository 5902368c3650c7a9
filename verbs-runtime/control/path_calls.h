// SPDX-License-Identifier: GPL-2.0-or-later
// The system calls that name a file, and which of their arguments holds what.
#pragma once

#include <sys/syscall.h>

namespace runtime {

struct PathCall {
  enum class Action { kOpen, kOpenHow, kStat, kLinkStat, kStatx, kAccess };
  static constexpr int kNone = -1;

  int number;
  Action action;
  // The detail is open's flags, stat's buffer or access's mode.
  int directory, path, detail, at_flags;
};

inline constexpr PathCall kPathCalls[] = {
    {SYS_openat, PathCall::Action::kOpen, 0, 1, 2, PathCall::kNone},
    {SYS_openat2, PathCall::Action::kOpenHow, 0, 1, 2, PathCall::kNone},
    {SYS_newfstatat, PathCall::Action::kStat, 0, 1, 2, 3},
    {SYS_fstat, PathCall::Action::kStat, 0, PathCall::kNone, 1, PathCall::kNone},
    {SYS_statx, PathCall::Action::kStatx, 0, 1, 4, 2},
    {SYS_faccessat, PathCall::Action::kAccess, 0, 1, 2, PathCall::kNone},
    {SYS_faccessat2, PathCall::Action::kAccess, 0, 1, 2, 3},
#ifdef SYS_open
    {SYS_open, PathCall::Action::kOpen, PathCall::kNone, 0, 1, PathCall::kNone},
    {SYS_stat, PathCall::Action::kStat, PathCall::kNone, 0, 1, PathCall::kNone},
    {SYS_lstat, PathCall::Action::kLinkStat, PathCall::kNone, 0, 1, PathCall::kNone},
    {SYS_access, PathCall::Action::kAccess, PathCall::kNone, 0, 1, PathCall::kNone},
#endif
};

}  // namespace runtime
