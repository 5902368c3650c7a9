// Prints "WHAT<tab>ERRNO" for a scenario's request, and for that request with each used field
// set to all ones and to zero.
#include <cstdio>
#include <map>

#include "tests/kernel/judge/trial.h"

namespace judge {
namespace {

// Driver data has no counterpart on the other device, and an address means something else on
// each machine: the invalid scenarios have the addresses that are wrong on both.
bool is_comparable(const std::string& name) {
  if (name.find("family") != std::string::npos) return true;
  for (const char* part : {".mlx4.", ".rxe.", ".uhw_", "addr.", "gid)"}) {
    if (name.find(part) != std::string::npos) return false;
  }
  return true;
}

}  // namespace

void print_errnos(const Scenario& scenario) {
  ModelView model;
  const Outcome survey = run_trial(scenario, {.observe = false, .model = &model});
  printf("request\t%s\n", errno_name(survey.error).c_str());
  if (scenario.validity != Validity::accepted || survey.error != 0) return;

  std::map<std::string, int> occurrences;
  for (const ModelField& field : survey.reading.fields) {
    if (field.verdict != abi_model::Verdict::Used || !is_comparable(field.name)) continue;
    const int occurrence = ++occurrences[field.name];
    for (const Change change : {Change::ones, Change::zeros}) {
      const Trial trial = {.targets = {field.bytes}, .change = change, .observe = false};
      printf("%s#%d=%s\t%s\n", field.name.c_str(), occurrence, describe(change),
             errno_name(run_trial(scenario, trial).error).c_str());
    }
  }
}

}  // namespace judge
