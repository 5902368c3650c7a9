// Tells errors apart by the program's own frames. Valgrind compares the top four, and under a verb
// those are the same whichever function of the program's has the bug. That goes for the tool's own
// errors, and for Memcheck's that arise inside an RDMA library.
#pragma once

#include "vg-uverbs/base/valgrind_api.h"

namespace uverbscheck {

// While one lives, the error that is recorded is the tool's own.
class OwnError {
 public:
  OwnError();
  ~OwnError();
};

// For the error that is being recorded, when the core keeps it and when it compares it.
void keep_call_path(const Error* error);
bool has_same_call_path(const Error* kept);

}  // namespace uverbscheck
