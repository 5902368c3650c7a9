#include "vg-uverbs/base/unfollowed.h"

#include "vg-uverbs/base/stacks.h"
#include "vg-uverbs/base/text.h"

namespace uverbscheck {
namespace {

// In the order of Unfollowed.
constexpr struct {
  const char* xml_kind;
  const char* text;
} warnings[] = {
    {"NoPreload", "the program is linked fully statically, so its data path is not followed"},
    {"ForeignQp", "a QP was made without libibverbs, so its data path is not followed"},
    {"UnknownQueue", "a queue that the tool did not see created is not followed"},
    {"TooManyProviders", "too many providers are in use; some data path calls are not followed"},
    {"DirectQueues", "the program drives queues directly, and those requests are not followed"},
    {"WorkQueues", "a WQ was made without libibverbs, so its receives are not followed"},
    {"ExtendedCq", "an extended CQ that does not give byte_len and qp_num is not followed"},
    {"CompletionCounters", "completions that are only counted, and not polled, are not followed"},
    {"UnseenCompletions", "completions came out of order or out of sight, and are not followed"},
    {"RemoteWrites", nullptr},
};

UInt g_warned;
bool g_may_have_missed_completions;

bool hides_completions(Unfollowed kind) {
  using enum Unfollowed;
  return kind == TooManyProviders || kind == DirectQueues || kind == ExtendedCq ||
         kind == CompletionCounters || kind == UnseenCompletions;
}

void print_stack_and_consequence(Unfollowed kind) {
  VG_(pp_ExeContext)(current_stack(VG_(get_running_tid)()));
  if (hides_completions(kind)) {
    print_note("From here on, buffers in flight and the room in queues are not checked");
  }
}

}  // namespace

void warn_of_unfollowed(Unfollowed kind, const char* text) {
  const UInt index = static_cast<UInt>(kind);
  if (g_warned & 1U << index) return;
  g_warned |= 1U << index;
  g_may_have_missed_completions |= hides_completions(kind);
  if (!text) text = warnings[index].text;
  VG_(umsg)("Warning: %s\n", text);
  if (!VG_(clo_xml)) {
    print_stack_and_consequence(kind);
    VG_(umsg)("\n");
    return;
  }
  VG_(printf_xml)("<uverbs_unfollowed>\n  <kind>%s</kind>\n", warnings[index].xml_kind);
  VG_(printf_xml)("  <what>%pS</what>\n", text);
  print_stack_and_consequence(kind);
  VG_(printf_xml)("</uverbs_unfollowed>\n\n");
}

bool may_have_missed_completions() {
  return g_may_have_missed_completions;
}

void forget_warnings_of_unfollowed() {
  g_warned = 0;
}

}  // namespace uverbscheck
