// SPDX-License-Identifier: GPL-2.0-or-later
// The directory in $TMPDIR that holds a fabric's files. It does not outlast a kill.
#pragma once

#include "verbs-runtime/base/janitor.h"

namespace runtime {

class TemporaryDirectory {
 public:
  explicit TemporaryDirectory(mode_t mode);
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
  Janitor janitor_;
  Fd lock_;
};

}  // namespace runtime
