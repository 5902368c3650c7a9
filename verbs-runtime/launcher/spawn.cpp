// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/launcher/spawn.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <cstdio>

#include "verbs-runtime/control/sockets.h"
#include "verbs-runtime/launcher/mounts.h"
#include "verbs-runtime/server/process_memory.h"

namespace runtime {

namespace {

constexpr int kCannotRun = 126, kNotFound = 127;

// The first byte of the child's report. Its text follows.
enum Readiness : char { kReady, kNoMounts, kNoFilter };

struct MountFailure : std::runtime_error {
  using runtime_error::runtime_error;
};

[[noreturn]] void give_up(const Fd& channel, Readiness readiness, const std::string& why) {
  control::send_packet(channel, static_cast<char>(readiness) + why);
  _exit(kCannotRun);
}

[[noreturn]] void become(const Launch& launch, Trap trap, Filter& filter, const Fd& channel) {
  try {
    if (trap == Trap::kDevice) mount_device_files(launch.root);
  } catch (const std::exception& error) {
    give_up(channel, kNoMounts, error.what());
  }
  // Without us, it would have no device.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const int loaded = filter.load();
  if (loaded < 0) give_up(channel, kNoFilter, seccomp_advice(-loaded));
  Fd listener(loaded);
  char go = 0;
  if (!control::send_packet(channel, std::string(1, kReady), {&listener, 1}) ||
      read(channel.get(), &go, 1) != 1)
    _exit(kCannotRun);
  listener = Fd();

  std::vector<char*> arguments;
  arguments.reserve(launch.command.size() + 1);
  for (const std::string& argument : launch.command)
    arguments.push_back(const_cast<char*>(argument.c_str()));
  arguments.push_back(nullptr);
  sigprocmask(SIG_SETMASK, &launch.mask, nullptr);
  execvp(arguments[0], arguments.data());
  const int error = errno;
  std::fprintf(stderr, "uverbs-run: cannot run %s: %s\n", arguments[0], std::strerror(error));
  _exit(error == ENOENT ? kNotFound : kCannotRun);
}

Fd receive_listener(const Fd& channel, Trap trap) {
  constexpr size_t kLongestReport = 1024;
  control::Packet report;
  if (!control::receive_packet(channel, kLongestReport, report)) {
    if (trap == Trap::kDevice) throw MountFailure("a policy ended the process that tried");
    throw std::runtime_error(seccomp_advice(EPERM));
  }
  if (report.bytes[0] == kNoMounts) throw MountFailure(report.bytes.substr(1));
  if (report.bytes[0] != kReady) throw std::runtime_error(report.bytes.substr(1));
  if (report.descriptors.empty()) throw std::runtime_error("too many open files");
  return std::move(report.descriptors[0]);
}

void require_memory_access(pid_t child) {
  // After fork() the child has this variable at the same address.
  static int probe = 0;
  ThreadMemory memory(child);
  const auto address = reinterpret_cast<uintptr_t>(&probe);
  if (!memory.read(address, &probe, sizeof probe) || !memory.write(address, &probe, sizeof probe)) {
    throw std::runtime_error("cannot reach the command's memory " + memory_access_advice(errno));
  }
  if (!memory.mapped(address, sizeof probe, true))
    throw std::runtime_error(
        "cannot read the command's entries in /proc. Mount a /proc that belongs to this PID "
        "namespace");
}

Child spawn_with(const Launch& launch, Trap trap) {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  const DescriptorRange range =
      trap == Trap::kAll ? DescriptorRange{} : DescriptorRange::below(files.rlim_cur);
  Filter filter(trap, range);
  auto [ours, theirs] = control::socket_pair();
  const pid_t id = fork();
  if (id < 0) fail_with_errno("fork");
  if (id == 0) {
    ours = Fd();
    become(launch, trap, filter, theirs);
  }
  theirs = Fd();
  try {
    Fd listener = receive_listener(ours, trap);
    require_memory_access(id);
    return {id, trap, range, std::move(listener), std::move(ours)};
  } catch (...) {
    kill(id, SIGKILL);
    waitpid(id, nullptr, 0);
    throw;
  }
}

}  // namespace

void Child::start() const {
  if (!control::send_packet(channel, "!")) fail_with_errno("cannot start the command");
}

Child spawn(const Launch& launch) {
  try {
    return spawn_with(launch, launch.trap.value_or(Trap::kDevice));
  } catch (const MountFailure& failure) {
    if (!launch.trap) return spawn_with(launch, Trap::kPaths);
    throw std::runtime_error(
        std::string("--trap=device needs a mount namespace, and this machine gives none: ") +
        failure.what() + ". Allow unprivileged user namespaces, or use --trap=paths");
  }
}

}  // namespace runtime
