// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/server/temporary_directory.h"

#include <sys/file.h>
#include <sys/stat.h>

#include <filesystem>

#include "verbs-runtime/base/error.h"

namespace runtime {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view kPrefix = "uverbs-run.";
// A link that is made once the directory is locked. It names the running kernel, because the locks
// of another that shares the file system may not show here.
constexpr char kLockedMark[] = "/locked";

std::string this_boot() {
  const std::string line = read_file("/proc/sys/kernel/random/boot_id");
  return line.substr(0, line.find('\n'));
}

void remove_tree(const std::string& path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

// No descriptor if another process has the lock.
Fd lock(const std::string& directory) {
  Fd opened = Fd::open(directory, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  if (flock(opened.get(), LOCK_EX | LOCK_NB) == 0) return opened;
  return {};
}

// Those whose janitor was killed too.
void remove_abandoned(const std::string& parent) {
  std::error_code ignored;
  for (const fs::path& entry : fs::directory_iterator(parent, ignored)) {
    struct stat status {};
    if (entry.filename().string().starts_with(kPrefix) &&
        lstat((entry.string() + kLockedMark).c_str(), &status) == 0 && status.st_uid == geteuid() &&
        fs::read_symlink(entry.string() + kLockedMark, ignored) == this_boot() && lock(entry))
      remove_tree(entry);
  }
}

// On a disk, removing the files can take longer than a short command. But a container's small
// /dev/shm is left to the command.
const char* default_parent() {
  constexpr uint64_t kPlenty = 256 << 20;
  std::error_code error;
  const fs::space_info space = fs::space("/dev/shm", error);
  return !error && space.available >= kPlenty && access("/dev/shm", W_OK) == 0 ? "/dev/shm"
                                                                               : "/tmp";
}

std::string make_directory() {
  const char* temporary = std::getenv("TMPDIR");
  const std::string parent =
      fs::absolute(temporary && *temporary ? temporary : default_parent()).lexically_normal();
  remove_abandoned(parent);
  std::string name = parent + "/" + std::string(kPrefix) + "XXXXXX";
  if (!mkdtemp(name.data()))
    fail_with_errno("cannot make a directory in " + parent + " (set TMPDIR)");
  return fs::canonical(name);
}

}  // namespace

TemporaryDirectory::TemporaryDirectory(mode_t mode)
    : path_(make_directory()), janitor_([this] { remove_tree(path_); }), lock_(lock(path_)) {
  chmod(path_.c_str(), mode);
  std::error_code ignored;
  if (lock_) fs::create_symlink(this_boot(), path_ + kLockedMark, ignored);
}

TemporaryDirectory::~TemporaryDirectory() {
  remove_tree(path_);
}

}  // namespace runtime
