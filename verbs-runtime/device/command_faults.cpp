// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/command_faults.h"

#include <algorithm>

namespace runtime {

std::string_view plain_verb(std::string_view verb) {
  constexpr std::string_view kExtended = "_ex";
  if (verb.ends_with(kExtended)) verb.remove_suffix(kExtended.size());
  return verb;
}

void CommandFaults::remove(std::string_view verb) {
  std::erase_if(pending_, [&](const Pending& entry) { return entry.fault.verb == verb; });
}

std::optional<Refusal> CommandFaults::count(std::string_view verb) {
  std::optional<Refusal> refusal;
  for (auto& [fault, calls] : pending_) {
    if (fault.verb != plain_verb(verb) || ++calls < fault.call) continue;
    refusal = {fault.error,
               Reason("The failure was injected: this is call {} of {} since --inject asked for it",
                      calls, fault.verb)};
  }
  std::erase_if(pending_, [](const Pending& entry) {
    return !entry.fault.lasts && entry.calls == entry.fault.call;
  });
  return refusal;
}

bool CommandFaults::would_fail(std::string_view verb) const {
  return std::ranges::any_of(pending_, [&](const Pending& entry) {
    return entry.fault.verb == plain_verb(verb) && entry.calls + 1 >= entry.fault.call;
  });
}

bool CommandFaults::is_first_probe_of(uint32_t process) {
  constexpr size_t kMostKept = 1024;
  if (std::ranges::count(probers_, process) != 0) return false;
  probers_.push_back(process);
  if (probers_.size() > kMostKept) probers_.pop_front();
  return true;
}

}  // namespace runtime
