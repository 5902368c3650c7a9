#include "vg-uverbs/explain/failures.h"

#include "vg-uverbs/base/call_paths.h"
#include "vg-uverbs/base/error_count.h"
#include "vg-uverbs/contract/library_functions.h"

namespace uverbscheck::explain {
namespace {

// In the order of Kind.
constexpr const char* xml_kinds[] = {"UverbsFailedCall", "UverbsFailedCompletion",
                                     "UverbsFatalEvent"};

struct Seen {
  bool is_suppressed;
};

Seen g_shown{false}, g_suppressed{true};
Map<Seen> g_seen;
FailureCounts g_counts;
// Keeps a child's keys apart from its parent's.
ULong g_generation;

ULong key_of(ThreadId tid, const Failure& failure) {
  ULong key = call_path(tid) ^ failure.cause ^ g_generation;
  for (const char* letter = failure.suppression.c_str(); *letter; ++letter)
    key = key * 31 + *letter;
  return key;
}

bool count_as_error(ThreadId tid, const Failure& failure) {
  const UInt before = error_count().own;
  report_failure(tid, failure);
  return error_count().own > before;
}

}  // namespace

Subject failed_call(const char* name, int error) {
  Line code;
  if (error != no_errno) add_errno_name(code, error);
  const bool is_named = *code.c_str() == 'E';
  return {Kind::Call, Line().add("%s:%s", name, is_named ? code.c_str() : "failed"),
          Line().add(*code.c_str() ? "%s failed with %s" : "%s failed%s", name, code.c_str())};
}

void count_failure() {
  ++g_counts.all;
}

void report(ThreadId tid, const Subject& subject, const Causes& causes) {
  count_failure();
  Failure failure{xml_kinds[static_cast<int>(subject.kind)],
                  subject.suppression,
                  subject.headline,
                  {},
                  causes.hash() + reinterpret_cast<UWord>(subject.posted_at)};
  causes.write(failure.notes);

  const ULong key = key_of(tid, failure);
  Seen* seen = g_seen.find(key);
  const bool is_error = clo.explain == Options::Explain::Error;
  // The core merges errors by itself, and counts the repeats.
  const bool is_shown = is_error ? count_as_error(tid, failure)
                        : seen   ? !seen->is_suppressed
                                 : show_failure(tid, failure);
  if (!seen) g_seen.set(key, is_shown ? &g_shown : &g_suppressed);
  g_counts.shown += is_shown && !seen;
  g_counts.suppressed += !is_shown;
}

FailureCounts failure_counts() {
  return g_counts;
}

void forget_failures() {
  g_counts = {};
  ++g_generation;
}

}  // namespace uverbscheck::explain
