#include "vg-uverbs/commands/field_reports.h"

#include "vg-uverbs/base/errors.h"
#include "vg-uverbs/base/memcheck.h"
#include "vg-uverbs/base/options.h"
#include "vg-uverbs/library/input_check.h"

namespace uverbscheck {
namespace {

using abi_model::Verdict;

Notes explain_verdict(const abi_model::Field& field) {
  abi_model::Text reason;
  field.reason(reason);
  Notes notes;
  Line& line = notes.add();
  if (field.verdict == Verdict::Undecoded) {
    line.add("These bytes are undecoded, so they are checked whole");
  } else if (field.verdict == Verdict::Ignored) {
    line.add("The kernel ignores this field");
  } else {
    line.add(*reason.c_str() ? "The kernel uses this field" : "The kernel always uses this field");
  }
  if (*reason.c_str()) {
    line.add(field.verdict == Verdict::Undecoded ? ": %s" : " because %s", reason.c_str());
  }
  if (field.index >= 0) notes.add().add("It is in entry %lld", static_cast<Long>(field.index));
  return notes;
}

}  // namespace

bool check_buffer(const CommandCall& call, const abi_model::Field& bytes,
                  abi_model::Direction direction) {
  const Range range{bytes.address, bytes.size};
  const bool input = direction == abi_model::Direction::In;
  if (input && !first_flaw(range)) return false;
  if (const Flaw flaw = first_unaddressable(range)) {
    Notes notes;
    notes.add().add("The kernel %s these %lu bytes", input ? "reads" : "may write", range.size);
    report_flaw(call.tid, call.report_name(bytes).c_str(), flaw, notes);
  }
  return input;
}

void check_field(const CommandCall& call, const abi_model::Field& field) {
  if (field.verdict == Verdict::Ignored && !clo.check_ignored) return;
  // check_buffer() has reported what is unaddressable.
  const Flaw flaw = first_flaw({field.address, field.size});
  if (flaw.kind != Flaw::Undefined) return;
  const FieldReport report{
      call.report_name(field), {flaw.at, memcheck_origin(flaw.at)}, explain_verdict(field)};
  if (!trace_to_input(call.tid, call.command, field, report)) report_field(call.tid, report);
}

}  // namespace uverbscheck
