// Most members of an ibv_wc mean something only for some completions. The rest become undefined.
#pragma once

#include <infiniband/verbs.h>

#include "vg-uverbs/base/program_memory.h"

namespace uverbscheck {

// For the completions of one call.
class InvalidMembers {
 public:
  explicit InvalidMembers(ThreadId tid) : tid_(tid) {}

  // `completion` is a copy of what the program has at `address`.
  void undefine_in(Addr address, const ibv_wc& completion);
  // What an extended CQ's reader has returned after a failure.
  void undefine_value(Range value) { undefine(value, true); }

 private:
  void undefine(Range members, bool failed);

  ThreadId tid_;
  // By whether the completion failed.
  UInt origins_[2] = {};
};

}  // namespace uverbscheck
