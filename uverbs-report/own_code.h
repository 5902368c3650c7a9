// Tells the user's frames from those of the system, rdma-core and Valgrind.
#pragma once

#include <string>
#include <vector>

#include "uverbs-report/log.h"

namespace report {

// In a library or a header of the distribution's, of rdma-core's or of the language's runtime.
bool is_systems(const Frame& frame);

// rdma-core, UCX, libfabric or Open MPI. Errors in these the tool tells apart by all their callers.
bool is_in_rdma_library(const Frame& frame);

struct OwnCode {
  // Globs for a frame's object or source file, whole or by its last component. `foreign` wins.
  std::vector<std::string> own;
  std::vector<std::string> foreign;

  // Innermost first. A stack with none gives its frames outside Valgrind instead.
  Stack frames(const Stack& stack) const;
};

}  // namespace report
