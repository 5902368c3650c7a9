#include "vg-uverbs/library/flawed_call.h"

#include "vg-uverbs/base/options.h"
#include "vg-uverbs/base/stacks.h"
#include "vg-uverbs/library/declared_call.h"
#include "vg-uverbs/library/library_code.h"

namespace uverbscheck {
namespace {

using Standing = Suspect::Standing;

// Beyond these, the commands and Memcheck report by themselves.
constexpr SizeT most_suspects = 128;

}  // namespace

void FlawedCall::begin(const LibraryCall& call) {
  call_ = call;
  const File* file = file_of_receiver(call);
  is_on_mlx4_ = file && file->driver == abi_model::Driver::Mlx4;
  call.await();
}

void FlawedCall::add(const abi_model::library::Input& input) {
  if (suspects_.size() == most_suspects) return;
  if (input.standing == Standing::Spared && clo.check_ignored) return;
  if (input.standing != Standing::Spared && !stack_) stack_ = current_stack(call_.tid);
  suspects_.append(create<Suspect>());
  suspects_.last()->describe(call_.name(), input, is_on_mlx4_);
}

bool FlawedCall::take_field(const abi_model::CommandSeen& command, const abi_model::Field& field,
                            const FieldReport& report) {
  abi_model::Text name;
  field.name(name);
  const bool is_own = is_own_command(*declaration_of(call_), command.name);
  Suspect* likeliest = nullptr;
  int best = 0;
  for (Suspect* suspect = suspects_.first(); suspect; suspect = suspect->next) {
    const int likeness = suspect->likeness().of(name.c_str(), field.index, is_own);
    // Between equals, the one that has no report yet.
    const int rank = likeness ? 2 * likeness + !suspect->is_reported() : 0;
    if (rank <= best) continue;
    best = rank;
    likeliest = suspect;
  }
  if (likeliest) likeliest->note_field(call_.tid, report, is_own);
  return likeliest || (abi_model::library::is_worked_out(name.c_str()) && take_length(report));
}

// The count or the family that it comes from has a field of its own, as a rule, and that is better.
bool FlawedCall::take_length(const FieldReport& report) {
  for (Suspect* suspect = suspects_.first(); suspect; suspect = suspect->next) {
    if (suspect->may_cause({UndefinedUse::SystemCall, report.byte.origin})) {
      suspect->note_field(call_.tid, report, /*is_own_command*/ false);
      return true;
    }
  }
  return false;
}

bool FlawedCall::has_cause(const UndefinedUse& use, Standing standing) const {
  for (const Suspect* suspect = suspects_.first(); suspect; suspect = suspect->next) {
    if (suspect->standing() == standing && suspect->may_cause(use)) return true;
  }
  return false;
}

bool FlawedCall::may_cause(const UndefinedUse& use) const {
  return (has_cause(use, Standing::Used) || has_cause(use, Standing::OnlyTested)) &&
         is_working_on_inputs(call_);
}

// An input that decides nothing is blamed only if no other can be.
void FlawedCall::note_caused(const UndefinedUse& use, bool is_suppressed) {
  const Standing blamed = has_cause(use, Standing::Used) ? Standing::Used : Standing::OnlyTested;
  for (Suspect* suspect = suspects_.first(); suspect; suspect = suspect->next) {
    if (suspect->standing() == blamed && suspect->may_cause(use)) {
      suspect->note_caused(use, is_suppressed);
    }
  }
}

// An array's entries share a name, and so do the pieces of an IPv4 header.
void FlawedCall::report_the_rest() {
  for (Suspect* suspect = suspects_.first(); suspect; suspect = suspect->next) {
    const Suspect* first = suspects_.first();
    while (!first->has_name_of(*suspect)) first = first->next;
    if (first == suspect) suspect->report_if_due(call_.tid, stack_);
  }
}

}  // namespace uverbscheck
