// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/launcher/path_calls.h"

#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#include <cstdio>
#include <filesystem>

namespace runtime {

namespace {

enum class Action { kOpen, kOpenHow, kStat, kLinkStat, kStatx, kAccess };

// Which argument holds what. The detail is open's flags, stat's buffer or access's mode.
struct Shape {
  int number;
  Action action;
  int directory, path, detail, at_flags;
};

constexpr int kNone = -1;
constexpr Shape kShapes[] = {
    {SYS_openat, Action::kOpen, 0, 1, 2, kNone},
    {SYS_openat2, Action::kOpenHow, 0, 1, 2, kNone},
    {SYS_newfstatat, Action::kStat, 0, 1, 2, 3},
    {SYS_fstat, Action::kStat, 0, kNone, 1, kNone},
    {SYS_statx, Action::kStatx, 0, 1, 4, 2},
    {SYS_faccessat, Action::kAccess, 0, 1, 2, kNone},
    {SYS_faccessat2, Action::kAccess, 0, 1, 2, 3},
#ifdef SYS_open
    {SYS_open, Action::kOpen, kNone, 0, 1, kNone},
    {SYS_stat, Action::kStat, kNone, 0, 1, kNone},
    {SYS_lstat, Action::kLinkStat, kNone, 0, 1, kNone},
    {SYS_access, Action::kAccess, kNone, 0, 1, kNone},
#endif
};

// What a call is about: a path of ours, which may stand for a node.
struct Target {
  std::string path;
  const Node* node = nullptr;
};

void warn_once_if_denied(const TrappedCall& call) {
  static bool warned = false;
  if (errno != EPERM || std::exchange(warned, true)) return;
  std::fprintf(
      stderr,
      "uverbs-run: process %u will not see the device, because its memory cannot be read %s\n",
      call.notice().pid, memory_access_advice(EPERM).c_str());
}

// False where the kernel will refuse the path by itself.
bool read_path(TrappedCall& call, uint64_t address, std::string& path) {
  char block[256];
  while (path.size() < PATH_MAX) {
    const size_t size = std::min(sizeof block, kPageSize - address % kPageSize);
    errno = 0;
    if (!call.memory().read(address, block, size)) {
      warn_once_if_denied(call);
      return false;
    }
    const size_t length = strnlen(block, size);
    path.append(block, length);
    if (length < size) return true;
    address += size;
  }
  return false;
}

Target target_of(TrappedCall& call, const Shape& shape, int at_flags, const FileTree& tree) {
  const int directory = shape.directory == kNone ? AT_FDCWD : call.int_argument(shape.directory);
  const bool may_be_empty = shape.path == kNone || at_flags & AT_EMPTY_PATH;
  std::string path;
  if (shape.path != kNone && !(may_be_empty && call.argument(shape.path) == 0) &&
      !read_path(call, call.argument(shape.path), path))
    return {};
  if (path.empty()) {
    const std::shared_ptr<File> file = may_be_empty ? call.file(directory) : nullptr;
    if (!file || !file->node()) return {};
    path = std::string("/dev/infiniband/") + file->node()->name;
  }
  if (path[0] != '/') {
    if (path.find("uverbs") == path.npos && !path.ends_with(kCmNode.name)) return {};
    std::error_code ignored;
    path = std::filesystem::read_symlink(
               directory == AT_FDCWD ? call.proc_path("cwd") : call.fd_path(directory), ignored) /
           path;
  }
  path = tree.redirect(path);
  return {path, tree.node_at(path)};
}

constexpr Wording<0> kReadOnly = "The device's files in sysfs are read-only";

void open_target(TrappedCall& call, const Target& target, int flags,
                 const std::function<Fd(const Node&)>& open_node) {
  if (target.node) {
    require(!(flags & O_DIRECTORY), ENOTDIR, "A device node is no directory");
    require((flags & (O_CREAT | O_EXCL)) != (O_CREAT | O_EXCL), EEXIST, "The device node exists");
  } else {
    require((flags & O_ACCMODE) == O_RDONLY && !(flags & (O_CREAT | O_TRUNC)), EACCES, kReadOnly);
  }
  const Fd file =
      target.node
          ? open_node(*target.node)
          : Fd::open(target.path, O_RDONLY | O_NONBLOCK | (flags & (O_DIRECTORY | O_NOFOLLOW)));
  if (!file) refuse(errno, "The device's file {} cannot be reached", target.path);
  fcntl(file.get(), F_SETFL, (fcntl(file.get(), F_GETFL) & ~O_NONBLOCK) | (flags & O_NONBLOCK));
  call.answer_with(file, flags & O_CLOEXEC);
}

constexpr mode_t kNodeMode = S_IFCHR | 0666;

void stat_target(TrappedCall& call, const Target& target, int at_flags, uint64_t buffer) {
  struct stat status {};
  if (fstatat(AT_FDCWD, target.path.c_str(), &status, at_flags & AT_SYMLINK_NOFOLLOW) != 0)
    refuse(errno, "The device's file {} cannot be reached", target.path);
  if (target.node) {
    status.st_mode = kNodeMode;
    status.st_rdev = makedev(target.node->major, target.node->minor);
    status.st_size = status.st_blocks = 0;
  }
  call.memory().store(buffer, status);
}

void statx_target(TrappedCall& call, const Target& target, int at_flags, uint64_t buffer) {
  struct statx status {};
  if (statx(AT_FDCWD, target.path.c_str(), at_flags & AT_SYMLINK_NOFOLLOW, STATX_BASIC_STATS,
            &status) != 0)
    refuse(errno, "The device's file {} cannot be reached", target.path);
  if (target.node) {
    status.stx_mode = kNodeMode;
    status.stx_rdev_major = target.node->major;
    status.stx_rdev_minor = target.node->minor;
    status.stx_size = status.stx_blocks = 0;
  }
  call.memory().store(buffer, status);
}

void access_target(const Target& target, int mode) {
  require(target.node || !(mode & W_OK), EACCES, kReadOnly);
  if (access(target.path.c_str(), mode & ~W_OK) != 0)
    refuse(errno, "The device's file {} cannot be reached", target.path);
}

}  // namespace

std::vector<int> path_call_numbers() {
  std::vector<int> numbers;
  for (const Shape& shape : kShapes) numbers.push_back(shape.number);
  return numbers;
}

void serve_path_call(TrappedCall& call, const FileTree& tree,
                     const std::function<Fd(const Node&)>& open_node) {
  const Shape* shape =
      std::find_if(std::begin(kShapes), std::end(kShapes),
                   [&](const Shape& candidate) { return candidate.number == call.number(); });
  if (shape == std::end(kShapes)) return;
  const int at_flags = shape->at_flags == kNone ? 0 : call.int_argument(shape->at_flags);
  const Target target = target_of(call, *shape, at_flags, tree);
  if (target.path.empty()) return;

  const uint64_t detail = call.argument(shape->detail);
  switch (shape->action) {
    case Action::kOpen:
      open_target(call, target, static_cast<int>(detail), open_node);
      break;
    case Action::kOpenHow:
      open_target(call, target, static_cast<int>(call.memory().load<uint64_t>(detail)), open_node);
      break;
    case Action::kStat:
      stat_target(call, target, at_flags, detail);
      break;
    case Action::kLinkStat:
      stat_target(call, target, AT_SYMLINK_NOFOLLOW, detail);
      break;
    case Action::kStatx:
      statx_target(call, target, at_flags, detail);
      break;
    case Action::kAccess:
      access_target(target, static_cast<int>(detail));
      break;
  }
  if (!call.answered()) call.answer(0);
}

}  // namespace runtime
