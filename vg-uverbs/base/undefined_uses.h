// Memcheck's own errors about undefined values, for a part that has a better report to give.
#pragma once

#include "vg-uverbs/base/valgrind_api.h"

namespace uverbscheck {

struct UndefinedUse {
  enum Kind { Branch, Address, SystemCall } kind;
  UInt origin;
};

struct UseClaimant {
  bool (*claims)(ThreadId tid, const UndefinedUse& use);
  // Follows each claim. The error is dropped, unless a suppression was going to hide it anyway.
  void (*taken)(ThreadId tid, const UndefinedUse& use, bool is_suppressed);
};

void offer_undefined_uses_to(UseClaimant claimant);

// For the error that is about to be recorded. True if it was only raised to be held against the
// suppressions, which has now been done.
bool is_only_a_trial(ThreadId tid, ErrorKind kind, Addr address, const HChar* text, void* extra);

}  // namespace uverbscheck
