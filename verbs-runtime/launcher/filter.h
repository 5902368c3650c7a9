// SPDX-License-Identifier: GPL-2.0-or-later
// Which of the command's system calls are routed to the fabric.
#pragma once

#include <string>

#include "verbs-runtime/control/traps.h"

namespace runtime {

enum class Trap {
  kDevice,  // the device's files are mounted, so only what may be about an open node
  kPaths,   // also the calls that look up a path
  kAll,     // every write(), and every call that names a file
};

// With this in the upper half of kMarkedArgument, which a filter sees and the kernel ignores, a
// write or an fstat is trapped on any descriptor.
constexpr uint64_t kTrapMark = uint64_t{0x75766572} << 32;
bool takes_trap_mark(uint64_t call);

class Filter {
 public:
  Filter(Trap trap, DescriptorRange range);

  // For this thread and all that it starts. Returns the listener, or a negative errno.
  int load();

 private:
  std::string instructions_;
};

// What to tell a user whose system refused the filter with this errno.
std::string seccomp_advice(int error);

}  // namespace runtime
