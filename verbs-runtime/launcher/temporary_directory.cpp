// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/launcher/temporary_directory.h"

#include <filesystem>

#include "verbs-runtime/base/error.h"

namespace runtime {

namespace fs = std::filesystem;

TemporaryDirectory::TemporaryDirectory() {
  const char* temporary = std::getenv("TMPDIR");
  const std::string parent =
      fs::absolute(temporary && *temporary ? temporary : "/tmp").lexically_normal();
  std::string name = parent + "/uverbs-run.XXXXXX";
  if (!mkdtemp(name.data()))
    fail_with_errno("cannot make a directory in " + parent + " (set TMPDIR)");
  path_ = fs::canonical(name);
  // Readable by clients that change their user.
  fs::permissions(path_, fs::perms{0755});
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace runtime
