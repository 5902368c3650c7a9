// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/launcher/mounts.h"

#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#include <cstdio>
#include <filesystem>
#include <set>

#include "verbs-runtime/sysfs/file_tree.h"

namespace runtime {

namespace fs = std::filesystem;

namespace {

constexpr char kNodes[] = "/dev/infiniband";

void must(bool done, const std::string& what) {
  if (!done) fail_with_errno("cannot " + what);
}

void write_own(const std::string& name, const std::string& text) {
  const Fd file = Fd::open("/proc/self/" + name, O_WRONLY);
  must(file && write(file.get(), text.data(), text.size()) > 0, "write " + name);
}

// False if that took a user namespace.
bool enter_namespace() {
  if (unshare(CLONE_NEWNS) == 0) return true;
  const std::string user = std::to_string(geteuid()), group = std::to_string(getegid());
  // In a user namespace, root would lose its rights over other users' files.
  must(geteuid() != 0, "make a mount namespace");
  must(unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0, "make a user namespace");
  write_own("setgroups", "deny");
  write_own("uid_map", user + " " + user + " 1");
  write_own("gid_map", group + " " + group + " 1");
  return false;
}

void bind_mount(const std::string& source, const std::string& target) {
  must(mount(source.c_str(), target.c_str(), nullptr, MS_BIND | MS_REC, nullptr) == 0,
       "mount " + target);
}

void mount_empty(const std::string& target, unsigned long flags) {
  must(mount("uverbs-run", target.c_str(), "tmpfs", MS_NOSUID | flags, "mode=755") == 0,
       "mount " + target);
}

void make_read_only(const std::string& target) {
  // A user namespace may not drop these, whose values are the same in both sets of flags.
  constexpr unsigned long kKept = ST_NOSUID | ST_NODEV | ST_NOEXEC;
  struct statvfs status {};
  must(statvfs(target.c_str(), &status) == 0 &&
           mount(nullptr, target.c_str(), nullptr,
                 MS_REMOUNT | MS_BIND | MS_RDONLY | (status.f_flag & kKept), nullptr) == 0,
       "make " + target + " read-only");
}

// Something to mount on, which readdir() shows with this type where it can.
void make_mount_point(const std::string& path, mode_t type) {
  must(type == S_IFDIR ? mkdir(path.c_str(), 0755) == 0
                       : mknod(path.c_str(), type, 0) == 0 || mknod(path.c_str(), S_IFREG, 0) == 0,
       "make " + path);
}

Fd copy_of(const std::string& mounted) {
  constexpr unsigned kClone = 1;  // OPEN_TREE_CLONE
  return Fd(static_cast<int>(
      syscall(SYS_open_tree, AT_FDCWD, mounted.c_str(), kClone | O_CLOEXEC | AT_RECURSIVE)));
}

// No entry can be added to sysfs, nor to /dev by a user. So the directory is covered with another,
// in which each of its entries is mounted.
void cover(const fs::path& directory) {
  const Fd covered = Fd::open(directory, O_PATH | O_DIRECTORY);
  const Fd copy = directory == "/dev" ? copy_of(directory) : Fd();
  const std::vector<fs::path> entries{fs::directory_iterator(directory), {}};
  mount_empty(directory, 0);
  for (const fs::path& entry : entries) {
    const fs::path original = covered.path() / entry.filename();
    struct stat status {};
    if (lstat(original.c_str(), &status) != 0) continue;
    if (S_ISLNK(status.st_mode)) {
      fs::copy_symlink(original, entry);
    } else if (entry == "/dev/ptmx") {
      // It finds its terminals only beside the place where it was made.
      constexpr unsigned kFromDescriptor = 4;  // MOVE_MOUNT_F_EMPTY_PATH
      make_mount_point("/dev/.machine", S_IFDIR);
      must(syscall(SYS_move_mount, copy.get(), "", AT_FDCWD, "/dev/.machine", kFromDescriptor) == 0,
           "mount /dev/.machine");
      fs::create_symlink(".machine/ptmx", entry);
    } else {
      make_mount_point(entry, status.st_mode & S_IFMT);
      bind_mount(original, entry);
    }
  }
}

// Opening them is trapped. Whoever gets past that must not reach a device of the machine's.
void mount_nodes(const std::string& root) {
  mount_empty(kNodes, MS_NODEV);
  for (const fs::path& entry : fs::directory_iterator(root + kNodes)) {
    const std::string name = entry.filename(), node = fs::path(kNodes) / name;
    const char* kind = name == kCmNode.name ? "misc" : "infiniband_verbs";
    const std::string number = read_file(fs::path(root) / "sys/class" / kind / name / "dev");
    unsigned major = 0, minor = 0;
    std::sscanf(number.c_str(), "%u:%u", &major, &minor);
    if (mknod(node.c_str(), S_IFCHR, makedev(major, minor)) == 0) {
      chmod(node.c_str(), 0666);
    } else {
      // Libraries ask only that it be a character device.
      make_mount_point(node, S_IFCHR);
      bind_mount("/dev/full", node);
    }
  }
}

}  // namespace

void mount_device_files(const std::string& root) {
  const bool is_privileged = enter_namespace();
  // Elsewhere, mounts go on passing both ways as before.
  for (const char* top : {"/sys", "/dev"})
    must(mount(nullptr, top, nullptr, MS_SLAVE | MS_REC, nullptr) == 0,
         "mount in " + std::string(top));
  const mode_t mask = umask(022);
  std::set<fs::path> covered;
  for (const fs::path place : FileTree::places()) {
    if (!fs::exists(place) && covered.insert(place.parent_path()).second)
      cover(place.parent_path());
    fs::create_directory(place);
    if (place == kNodes) {
      mount_nodes(root);
    } else {
      bind_mount(root + place.string(), place);
    }
    make_read_only(place);
  }
  for (const fs::path& directory : covered) {
    if (directory != "/dev" || !is_privileged) make_read_only(directory);
  }
  umask(mask);
}

}  // namespace runtime
