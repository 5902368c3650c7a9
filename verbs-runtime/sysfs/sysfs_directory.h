// SPDX-License-Identifier: GPL-2.0-or-later
// Makes directories of read-only files of one line, as sysfs has them.
#pragma once

#include <cstdio>
#include <map>
#include <string>
#include <vector>

#include "verbs-runtime/base/fd.h"

namespace runtime {

template <class... Values>
std::string formatted(const char* format, Values... values) {
  char text[128];
  std::snprintf(text, sizeof text, format, values...);
  return text;
}

// As in 0002:c903:0000:0010.
std::string in_groups(const void* data, size_t size);

// What cannot be made throws. Modes are subject to the umask.
class SysfsDirectory {
 public:
  // Of a directory that exists.
  explicit SysfsDirectory(std::string path);

  const std::string& path() const { return path_; }
  // Makes it.
  SysfsDirectory subdirectory(const std::string& name) const;
  // Makes them so that readdir() gives this order, unless the file system goes by hashes.
  void add_subdirectories(const std::vector<std::string>& names) const;
  // In readdir()'s order.
  std::vector<std::string> listing() const;
  void add_link(const std::string& name, const std::string& target) const;
  void add(const std::string& name, const std::string& line, mode_t mode = 0444) const;
  // For long tables. Equal lines share a file, which is quicker, and so must not change in place.
  void add_shared(const std::string& name, const std::string& line);

 private:
  std::string path_;
  Fd directory_;
  std::map<std::string, std::string> names_by_line_;
};

}  // namespace runtime
