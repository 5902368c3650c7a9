// SPDX-License-Identifier: GPL-2.0-or-later
// The directory in $TMPDIR that holds a fabric's files.
#pragma once

#include <string>

namespace runtime {

class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace runtime
