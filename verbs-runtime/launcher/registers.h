// SPDX-License-Identifier: GPL-2.0-or-later
// The registers of a traced thread that is stopped: all that tracing needs to know of a processor.
#pragma once

#include <linux/audit.h>
#include <sys/types.h>

#include <array>
#include <cstdint>

namespace runtime {

// The marked argument is the one whose upper half can be changed for a seccomp filter to see,
// without changing the call. Only on x86-64 does the filter read the first from its register;
// elsewhere it gets a copy. No call that is marked has a sixth.
#if defined(__x86_64__)
constexpr uint32_t kAuditArchitecture = AUDIT_ARCH_X86_64;
constexpr int kMarkedArgument = 0;
#elif defined(__aarch64__)
constexpr uint32_t kAuditArchitecture = AUDIT_ARCH_AARCH64;
constexpr int kMarkedArgument = 5;
#elif defined(__powerpc64__)
constexpr uint32_t kAuditArchitecture = AUDIT_ARCH_PPC64LE;
constexpr int kMarkedArgument = 5;
#endif

// At the entry to a system call, or at its exit.
void set_marked_argument(pid_t thread, uint64_t value);

// A system call as it was made. arm64 needs that to restart one, since the result takes the first
// argument's register and the kernel shows its own copy only until the call ends.
struct EnteredCall {
  uint64_t number = UINT64_MAX, next_instruction = 0;
  std::array<uint64_t, 6> arguments{};
};
// For a thread that has not been stopped yet. None if it is running, or if none is needed.
EnteredCall call_that_blocks(pid_t thread);

// A stop makes calls such as epoll_wait fail with EINTR. Untraced, only a handler would have.
// `signal` is the one that is about to be delivered, or 0.
void restart_unless_handled(pid_t thread, int signal, const EnteredCall& latest);

}  // namespace runtime
