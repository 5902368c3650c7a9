#include "abi-model/walk/framing.h"
#include "abi-model/walk/objects.h"

namespace abi_model {
namespace {

// A POST command also answers when the driver refuses a request, but not when the core does.
// Both may give EINVAL, so the answer itself decides: it numbers the request that failed.
bool answered_despite(const Context& context, int error) {
  const Pending& state = context.state;
  if (state.command == nullptr || state.command->quirk != Command::AnswersOnFailure) return false;
  constexpr int kEfault = 14, kEnospc = 28, kEopnotsupp = 95;
  if (error == kEfault || error == kEnospc) return false;
  const uint64_t bad_wr = context.load(state.response.address, smaller(state.response.length, 4));
  const uint64_t count = context.get(Var::Count);
  if (count == 0) return bad_wr == 0 && error != kEopnotsupp;
  return bad_wr >= 1 && bad_wr <= count;
}

constexpr Var kContextVars[] = {Var::CoreSupport, Var::ContextAnswer, Var::ContextVersion};
static_assert(sizeof kContextVars / sizeof(Var) == sizeof(ContextFacts::values) / sizeof(uint64_t));

size_t position_in_context(Var var) {
  size_t position = 0;
  while (kContextVars[position] != var) ++position;
  return position;
}

void recall_context(Context& context, const ContextFacts& facts) {
  for (const Var var : kContextVars) {
    if (facts.given(var)) context.set(var, facts.get(var));
  }
}

void report_context(const Context& context) {
  ContextFacts now{};
  for (const Var var : kContextVars) {
    if (context.given(var)) now.set(var, context.get(var));
  }
  if (now != context.state.call.context) context.observer.context_described(now);
}

}  // namespace

bool ContextFacts::given(Var var) const {
  return (present >> position_in_context(var) & 1) != 0;
}

uint64_t ContextFacts::get(Var var) const {
  return values[position_in_context(var)];
}

void ContextFacts::set(Var var, uint64_t value) {
  present |= 1U << position_in_context(var);
  values[position_in_context(var)] = value;
}

void walk_request(const Call& call, Host& host, Observer& observer, Pending& pending) {
  const Call copy = call;  // it may be pending.call
  pending = {};
  pending.call = copy;
  Context context{host, observer, pending};
  recall_context(context, copy.context);
  context.set(Var::Driver, static_cast<uint32_t>(copy.driver));
  switch (copy.route) {
    case Route::UverbsWrite:
      return walk_write_request(context);
    case Route::UverbsIoctl:
      return walk_ioctl_request(context);
    case Route::CmWrite:
      return walk_cm_request(context);
  }
}

void walk_response(const Pending& pending, int error, Host& host, Observer& observer) {
  Pending state = pending;
  Context context{host, observer, state};
  if (state.call.route == Route::UverbsIoctl) {
    walk_ioctl_response(context, error);
  } else if (error == 0) {
    report_core_response(context);
    report_driver_response(context);
  } else if (answered_despite(context, error)) {
    report_core_response(context);
  }
  if (error != 0) return;

  if (const Member* pointer = state.nested_pointer) {
    report_written(context,
                   {.prefix = pointer->name,
                    .bytes = state.nested_response,
                    .members = pointer->layout->members},
                   Extent::Filled);
  }
  report_context(context);
  report_object_changes(context);
}

}  // namespace abi_model
