// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/sysfs/sysfs_directory.h"

#include <sys/stat.h>

#include <filesystem>

#include "verbs-runtime/base/error.h"

namespace runtime {

std::string in_groups(const void* data, size_t size) {
  const auto* bytes = static_cast<const uint8_t*>(data);
  std::string text;
  for (size_t index = 0; index < size; index += 2)
    text += formatted(index ? ":%02x%02x" : "%02x%02x", bytes[index], bytes[index + 1]);
  return text;
}

SysfsDirectory::SysfsDirectory(std::string path)
    : path_(std::move(path)), directory_(Fd::open(path_, O_PATH | O_DIRECTORY)) {
  if (!directory_) fail_with_errno("cannot open " + path_);
}

SysfsDirectory SysfsDirectory::subdirectory(const std::string& name) const {
  if (mkdirat(directory_.get(), name.c_str(), 0755) != 0)
    fail_with_errno("cannot make " + path_ + "/" + name);
  return SysfsDirectory(path_ + "/" + name);
}

void SysfsDirectory::add_subdirectories(const std::vector<std::string>& names) const {
  for (const std::string& name : names) subdirectory(name);
  // tmpfs lists the oldest first or last, depending on the kernel.
  if (listing() == names || listing() != std::vector(names.rbegin(), names.rend())) return;
  for (auto name = names.rbegin(); name != names.rend(); ++name) {
    unlinkat(directory_.get(), name->c_str(), AT_REMOVEDIR);
    subdirectory(*name);
  }
}

std::vector<std::string> SysfsDirectory::listing() const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(path_))
    names.push_back(entry.path().filename());
  return names;
}

void SysfsDirectory::add_link(const std::string& name, const std::string& target) const {
  if (symlinkat(target.c_str(), directory_.get(), name.c_str()) != 0)
    fail_with_errno("cannot make " + path_ + "/" + name);
}

void SysfsDirectory::add(const std::string& name, const std::string& line, mode_t mode) const {
  const std::string text = line + "\n";
  const Fd file(
      openat(directory_.get(), name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (!file || write(file.get(), text.data(), text.size()) != std::ssize(text))
    fail_with_errno("cannot write " + path_ + "/" + name);
}

void SysfsDirectory::add_shared(const std::string& name, const std::string& line) {
  const auto [first, is_new] = names_by_line_.try_emplace(line, name);
  const int here = directory_.get();
  // Not every file system has hard links.
  if (is_new || linkat(here, first->second.c_str(), here, name.c_str(), 0) != 0) add(name, line);
}

}  // namespace runtime
