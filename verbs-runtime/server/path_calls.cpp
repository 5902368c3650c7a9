// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/server/path_calls.h"

#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <filesystem>

#include "verbs-runtime/control/path_calls.h"

namespace runtime {

namespace {

using Action = PathCall::Action;
constexpr int kNone = PathCall::kNone;

// What a call is about: a path of ours, which may stand for a node.
struct Target {
  std::string path;
  const Node* node = nullptr;
};

// False where the kernel will refuse the path by itself.
bool read_path(TrappedCall& call, uint64_t address, std::string& path) {
  char block[256];
  while (path.size() < PATH_MAX) {
    const size_t size = std::min(sizeof block, kPageSize - address % kPageSize);
    if (!call.memory().read(address, block, size)) return false;
    const size_t length = strnlen(block, size);
    path.append(block, length);
    if (length < size) return true;
    address += size;
  }
  return false;
}

Target target_of(TrappedCall& call, const PathCall& shape, int at_flags, const FileTree& tree) {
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

void open_target(TrappedCall& call, const Target& target, int flags, const NodeOpener& open_node) {
  if (target.node) {
    require(!(flags & O_DIRECTORY), ENOTDIR, "A device node is no directory");
    require((flags & (O_CREAT | O_EXCL)) != (O_CREAT | O_EXCL), EEXIST, "The device node exists");
    return open_node(*target.node, flags);
  }
  require((flags & O_ACCMODE) == O_RDONLY && !(flags & (O_CREAT | O_TRUNC)), EACCES, kReadOnly);
  const Fd file =
      Fd::open(target.path, O_RDONLY | O_NONBLOCK | (flags & (O_DIRECTORY | O_NOFOLLOW)));
  if (!file) refuse(errno, "The device's file {} cannot be reached", target.path);
  fcntl(file.get(), F_SETFL, flags & O_NONBLOCK);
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

void serve_path_call(TrappedCall& call, const FileTree& tree, const NodeOpener& open_node) {
  const PathCall* shape =
      std::find_if(std::begin(kPathCalls), std::end(kPathCalls),
                   [&](const PathCall& candidate) { return candidate.number == call.number(); });
  if (shape == std::end(kPathCalls)) return;
  const int at_flags = shape->at_flags == kNone ? 0 : call.int_argument(shape->at_flags);
  const Target target = target_of(call, *shape, at_flags, tree);
  if (target.path.empty()) return;

  const uint64_t detail = call.argument(shape->detail);
  switch (shape->action) {
    case Action::kOpen:
      return open_target(call, target, static_cast<int>(detail), open_node);
    case Action::kOpenHow:
      return open_target(call, target, static_cast<int>(call.memory().load<uint64_t>(detail)),
                         open_node);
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
  call.answer(0);
}

}  // namespace runtime
