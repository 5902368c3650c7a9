#include "vg-uverbs/library/suspect.h"

#include "vg-uverbs/base/memcheck.h"
#include "vg-uverbs/base/stacks.h"

namespace uverbscheck {
namespace {

using abi_model::Branching;
using abi_model::library::Input;

// By UndefinedUse::Kind. uverbs-report knows them, for baselines that hold Memcheck's error.
constexpr const char* consequences[] = {
    "In this call the library branched on an undefined value",
    "In this call the library made an address of an undefined value",
    "In this call the library passed an undefined value to the system",
};

abi_model::Text text_of(const Input& input, void (Input::*write)(abi_model::Text&) const) {
  abi_model::Text text;
  (input.*write)(text);
  return text;
}

Line reason_for(const Input& input) {
  const char* noun = input.is_argument() ? "argument" : "member";
  if (input.standing == Suspect::Standing::OnlyTested) {
    return Line().add("The library tests this %s even where it has no use for it", noun);
  }
  const abi_model::Text reason = text_of(input, &Input::reason);
  if (!*reason.c_str()) return Line().add("The library always uses this %s", noun);
  return Line().add("The library uses this %s because %s", noun, reason.c_str());
}

}  // namespace

void Suspect::describe(const char* function, const Input& input, bool is_on_mlx4) {
  standing_ = input.standing;
  likeness_ = input.likeness();
  if (standing_ == Standing::Spared) return;
  name_.add("%s(%s)", function, text_of(input, &Input::name).c_str());
  expression_.add("%s", text_of(input, &Input::expression).c_str());
  reason_ = reason_for(input);
  byte_ = {input.undefined_at, memcheck_origin(input.undefined_at)};
  is_argument_ = input.is_argument();
  const Branching branching = input.branching();
  may_be_tested_ =
      branching != Branching::Never && !(branching == Branching::NotOnMlx4 && is_on_mlx4);
  was_tested_in_header_ = branching == Branching::InHeader;
}

bool Suspect::has_name_of(const Suspect& other) const {
  return VG_STREQ(name_.c_str(), other.name_.c_str());
}

bool Suspect::may_cause(const UndefinedUse& use) const {
  return may_be_tested_ && (!use.origin || !byte_.origin || use.origin == byte_.origin);
}

void Suspect::note_caused(const UndefinedUse& use, bool is_suppressed) {
  if (is_suppressed) {
    caused_suppressed_error_ = true;
  } else {
    caused_kinds_ |= 1U << use.kind;
  }
}

// An argument has no address but the wrapper's copy, so the command's stays.
FieldReport Suspect::in_users_terms(const FieldReport& report) const {
  FieldReport changed = report;
  changed.notes.add().add("In your call it is %s", expression_.c_str());
  if (!is_argument_) changed.byte.at = byte_.at;
  return changed;
}

void Suspect::note_field(ThreadId tid, const FieldReport& report, bool is_own_command) {
  if (is_reported_ || standing_ == Standing::Spared) return;
  if (is_own_command) {
    is_reported_ = true;
    report_field(tid, in_users_terms(report));
  } else if (!held_) {
    held_ = create<HeldReport>();
    *held_ = {in_users_terms(report), current_stack(tid)};
  }
}

Notes Suspect::own_notes() const {
  Notes notes;
  notes.add().add("%s", reason_.c_str());
  if (!is_argument_) notes.add().add("In your call it is %s", expression_.c_str());
  for (UInt kind = 0; kind < sizeof consequences / sizeof *consequences; ++kind) {
    if (caused_kinds_ >> kind & 1) notes.add().add("%s", consequences[kind]);
  }
  return notes;
}

void Suspect::report_if_due(ThreadId tid, ExeContext* stack) {
  if (is_reported_) return;
  is_reported_ = true;
  if (held_) {
    const BorrowedStack borrowed(held_->stack);
    return report_field(tid, held_->report);
  }
  // Memcheck has reported it in the caller, or the user has suppressed all that it caused.
  if (was_tested_in_header_ || (caused_suppressed_error_ && !caused_kinds_)) return;
  if (standing_ != Standing::Used && !caused_kinds_) return;
  const BorrowedStack borrowed(stack);
  if (is_argument_) {
    report_undefined_argument(tid, name_.c_str(), byte_.origin, own_notes());
  } else {
    report_undefined_memory(tid, name_.c_str(), byte_, own_notes());
  }
}

}  // namespace uverbscheck
