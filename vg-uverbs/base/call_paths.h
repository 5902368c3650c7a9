// Tells errors apart by the program's own frames. Valgrind compares the top four, and under a verb
// those are the same whichever function of the program's has the bug. That goes for the tool's own
// errors, and for Memcheck's that arise inside an RDMA library.
#pragma once

#include "vg-uverbs/base/valgrind_api.h"

namespace uverbscheck {

// Whether one of the thread's top frames lies in rdma-core, UCX, libfabric or Open MPI.
bool arises_in_rdma_library(ThreadId tid);

bool is_in_rdma_library(Addr code);

// A hash of the program's return addresses. As a set, or a recursion would be new at each depth.
ULong call_path(ThreadId tid);

// While one lives, the error that is recorded is the tool's own.
class OwnError {
 public:
  OwnError();
  ~OwnError();
  static bool is_being_recorded();
};

// For the error that is being recorded, when the core keeps it and when it compares it.
void keep_call_path(const Error* error);
bool has_same_call_path(const Error* kept);

}  // namespace uverbscheck
