#include "tests/abi-model/properties.h"

#include <algorithm>

#include "abi-model/commands/catalog.h"
#include "tests/abi-model/recipe.h"
#include "tests/abi-model/walk.h"

namespace abi_test {
namespace {

// How the number of runs that cover a byte changes at each address.
using Steps = std::map<Address, int64_t>;

void add_runs(Steps& steps, const std::vector<Seen>& runs, int weight) {
  for (const Seen& run : runs) {
    steps[run.address] += weight;
    steps[run.address + run.size] -= weight;
  }
}

bool fields_tile_inputs(const Walk& walk) {
  Steps steps;
  add_runs(steps, walk.inputs, 1);
  add_runs(steps, walk.fields, -1);
  return std::all_of(steps.begin(), steps.end(), [](const auto& step) { return step.second == 0; });
}

// Inputs overlap where a driver reads more than it was given.
bool inputs_cover_write(const Walk& walk) {
  const Call& call = walk.program.call;
  if (call.route == Route::UverbsIoctl) return true;
  uint64_t covered = 0;
  for (const Seen& input : walk.inputs) {
    const uint64_t offset = input.address - call.buffer;
    if (offset <= covered) covered = std::max(covered, offset + input.size);
  }
  return covered >= call.count;
}

bool lies_in(const Seen& inner, const std::vector<Seen>& outers) {
  return std::any_of(outers.begin(), outers.end(), [&](const Seen& outer) {
    return inner.size <= outer.size && inner.address - outer.address <= outer.size - inner.size;
  });
}

// Memory that becomes defined unchecked could hide a fault. The kernel also writes into the
// attribute array, and an unknown attribute's direction shows only afterwards.
bool writes_were_foretold(const Walk& walk) {
  if (!walk.unknown_attributes.empty()) return true;
  const bool is_ioctl = walk.program.call.route == Route::UverbsIoctl;
  return std::all_of(walk.writes.begin(), walk.writes.end(), [&](const Seen& write) {
    return lies_in(write, walk.outputs) || (is_ioctl && lies_in(write, walk.inputs));
  });
}

bool response_fields_were_written(const Walk& walk) {
  return std::all_of(walk.response_fields.begin(), walk.response_fields.end(),
                     [&](const Seen& field) { return lies_in(field, walk.writes); });
}

// A name becomes a line of a suppression.
const Seen* badly_described(const Walk& walk) {
  constexpr size_t kLongestText = 500;
  for (const auto* runs : {&walk.inputs, &walk.outputs, &walk.fields, &walk.response_fields}) {
    for (const Seen& run : *runs) {
      if (run.size == 0 || run.name.empty() || run.name.ends_with('.') || run.value.empty() ||
          run.name.find_first_of(" *?()") != std::string::npos ||
          run.reason.size() > kLongestText ||
          run.reason.find("earlier value") != std::string::npos) {
        return &run;
      }
    }
  }
  return nullptr;
}

std::string outline(const Walk& walk) {
  return walk.announced + places(walk.inputs) + places(walk.outputs) + places(walk.writes) +
         walk.handles + walk.changes;
}

std::string violation(const Walk& walk, const Walk& brief, int error) {
  if (walk.announced.empty()) return "no command is announced";
  if (!fields_tile_inputs(walk)) return "a byte of input has no verdict, or two";
  if (!inputs_cover_write(walk)) return "a byte of the write() is not checked";
  if (!writes_were_foretold(walk)) return "bytes are written that were not checked beforehand";
  if (!response_fields_were_written(walk)) return "a response's field lies outside what is written";
  if (error != 0 && !walk.changes.empty()) return "a failed call changes an object";
  if (error != 0 && !walk.contexts.empty()) return "a failed call describes the context";
  if (!walk.undecoded_drivers.empty() && find_driver(walk.undecoded_drivers[0]) != nullptr) {
    return "no entry of a known driver applies";
  }
  if (walk.open_ends.size() > 1) return "more than one response is open-ended";
  if (const Seen* run = badly_described(walk)) return "'" + run->name + "' is badly described";
  if (!brief.fields.empty() || !brief.response_fields.empty()) return "unwanted fields are walked";
  if (outline(brief) != outline(walk)) return "declining the fields changes the rest";
  return "";
}

}  // namespace

Trial try_recipe(std::span<const uint8_t> recipe) {
  const Scenario scenario = scenario_from(recipe);
  Walk walk(scenario.program), brief(scenario.program, false);
  for (Walk* each : {&walk, &brief}) {
    for (const size_t attribute : scenario.flagged) each->flagging(attribute);
    each->returning(scenario.error);
  }
  Trial trial{walk.announced, violation(walk, brief, scenario.error)};
  if (!trial.violation.empty()) {
    trial.violation += "\ninputs: " + places(walk.inputs) + "\nfields: " + places(walk.fields) +
                       "\noutputs: " + places(walk.outputs) + "\nwritten: " + places(walk.writes);
  }
  return trial;
}

}  // namespace abi_test
