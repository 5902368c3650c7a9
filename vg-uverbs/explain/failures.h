// Counts what has failed, and reports each new failure as --uverbs-explain says.
#pragma once

#include "vg-uverbs/base/options.h"
#include "vg-uverbs/explain/causes.h"

namespace uverbscheck::explain {

inline bool is_on() {
  return clo.explain != Options::Explain::No;
}

enum class Kind { Call, Completion, Event };

struct Subject {
  Kind kind;
  // "ibv_modify_qp:EINVAL"
  Line suppression;
  Line headline;
  // Failures of requests that were posted in different places are not merged.
  ExeContext* posted_at = nullptr;
};

// `error` may be no_errno.
Subject failed_call(const char* name, int error);

// With the option off, this is all that a failure costs.
void count_failure();
// Counts it too.
void report(ThreadId tid, const Subject& subject, const Causes& causes);

struct FailureCounts {
  ULong all, shown, suppressed;
};

FailureCounts failure_counts();
// A forked child has a log of its own.
void forget_failures();

}  // namespace uverbscheck::explain
