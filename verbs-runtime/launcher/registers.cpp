// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/launcher/registers.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#include <algorithm>
#include <cerrno>
#include <sstream>

#include "verbs-runtime/base/processes.h"

namespace runtime {

namespace {

template <class Set>
bool get(pid_t thread, Set& registers) {
  iovec place{&registers, sizeof registers};
  return ptrace(PTRACE_GETREGSET, thread, long{NT_PRSTATUS}, &place) == 0;
}

template <class Set>
void put(pid_t thread, Set registers) {
  iovec place{&registers, sizeof registers};
  ptrace(PTRACE_SETREGSET, thread, long{NT_PRSTATUS}, &place);
}

// ERESTARTNOHAND
[[maybe_unused]] constexpr int64_t kRestartUnlessHandled = 514;

}  // namespace

#ifndef __aarch64__
EnteredCall call_that_blocks(pid_t /*thread*/) {
  return {};
}
#endif

#if defined(__x86_64__)

void set_marked_argument(pid_t thread, uint64_t value) {
  ptrace(PTRACE_POKEUSER, thread, offsetof(user_regs_struct, rdi), value);
}

void restart_unless_handled(pid_t thread, int /*signal*/, const EnteredCall& /*latest*/) {
  user_regs_struct registers{};
  if (get(thread, registers) && static_cast<int64_t>(registers.orig_rax) >= 0 &&
      static_cast<int64_t>(registers.rax) == -EINTR)
    ptrace(PTRACE_POKEUSER, thread, offsetof(user_regs_struct, rax), -kRestartUnlessHandled);
}

#elif defined(__powerpc64__)

void set_marked_argument(pid_t thread, uint64_t value) {
  constexpr int kFirstArgument = 3;
  ptrace(PTRACE_POKEUSER, thread, (kFirstArgument + kMarkedArgument) * sizeof value, value);
}

// `scv` negates an errno, and `sc` sets a flag. The kernel changes `trap` where it must not
// restart.
void restart_unless_handled(pid_t thread, int /*signal*/, const EnteredCall& /*latest*/) {
  constexpr uint64_t kSc = 0xc00, kScv = 0x3000, kFailed = 0x10000000;
  pt_regs registers{};
  if (!get(thread, registers)) return;
  const auto result = static_cast<int64_t>(registers.gpr[3]);
  const size_t place = offsetof(pt_regs, gpr[3]);
  if (registers.trap == kScv && result == -EINTR)
    ptrace(PTRACE_POKEUSER, thread, place, -kRestartUnlessHandled);
  if (registers.trap == kSc && registers.ccr & kFailed && result == EINTR)
    ptrace(PTRACE_POKEUSER, thread, place, kRestartUnlessHandled);
}

#elif defined(__aarch64__)

namespace {

constexpr uint64_t kInstruction = 4;
constexpr int kCallNumber = 8;

bool has_failed_with_eintr(const EnteredCall& call, const user_regs_struct& registers) {
  return static_cast<int64_t>(registers.regs[0]) == -EINTR &&
         registers.pc == call.next_instruction && registers.regs[kCallNumber] == call.number &&
         std::equal(call.arguments.begin() + 1, call.arguments.end(), registers.regs + 1);
}

bool is_about_to_run_a_handler(pid_t thread, int signal) {
  const auto signals = [thread](const char* label) {
    return labelled_number(proc_path(thread, "status"), label, 16).value_or(0);
  };
  const uint64_t delivered = signal == 0 ? 0 : uint64_t{1} << (signal - 1);
  return (delivered | signals("SigPnd") | signals("ShdPnd")) & ~signals("SigBlk") &
         signals("SigCgt");
}

}  // namespace

EnteredCall call_that_blocks(pid_t thread) {
  std::istringstream line(read_file(proc_path(thread, "syscall")));
  EnteredCall call;
  uint64_t stack = 0;
  line >> call.number >> std::hex;
  for (uint64_t& argument : call.arguments) line >> argument;
  return line >> stack >> call.next_instruction ? call : EnteredCall{};
}

void set_marked_argument(pid_t thread, uint64_t value) {
  user_regs_struct registers{};
  if (!get(thread, registers)) return;
  registers.regs[kMarkedArgument] = value;
  put(thread, registers);
}

// The kernel has decided against a restart before it stops the thread, so that is done here.
void restart_unless_handled(pid_t thread, int signal, const EnteredCall& latest) {
  user_regs_struct registers{};
  if (!get(thread, registers) || !has_failed_with_eintr(latest, registers) ||
      is_about_to_run_a_handler(thread, signal))
    return;
  registers.regs[0] = latest.arguments[0];
  registers.pc -= kInstruction;
  put(thread, registers);
}

#endif

}  // namespace runtime
