// Prints "WHAT<tab>ERRNO" for a scenario's request, and for that request with each used field
// set to all ones and to zero.
#include <cstdio>
#include <map>
#include <string>

#include "tests/kernel/judge/trial.h"

namespace judge {
namespace {

// Driver data has no counterpart on the other device, and an address means something else on
// each machine: the invalid scenarios have the addresses that are wrong on both.
bool is_comparable(const std::string& name) {
  if (name.find("family") != std::string::npos) return true;
  for (const char* part : {".mlx4.", ".rxe.", ".uhw_", ".provider_", "addr.", "gid)"}) {
    if (name.find(part) != std::string::npos) return false;
  }
  return true;
}

// The attributes that carry driver data come last in an ioctl.
const uint8_t* first_driver_attribute(const Reading& reading) {
  for (const ModelField& field : reading.fields) {
    if (field.name.ends_with(".attrs.attr_id)") && as<uint16_t>(field.bytes) & UVERBS_ID_NS_MASK) {
      return field.bytes.data;
    }
  }
  return nullptr;
}

// Whether an rdma_cm id or a GID has the number 0 is up to the machine.
bool zero_is_comparable(const std::string& name) {
  return !name.ends_with(".id)") && !name.ends_with(".sgid_index)");
}

}  // namespace

void print_errnos(const Scenario& scenario) {
  ModelView model;
  const Outcome survey = run_trial(scenario, {.observe = false, .model = &model});
  printf("request\t%s\n", errno_name(survey.error).c_str());
  if (scenario.validity != Validity::accepted || survey.error != 0) return;

  const uint8_t* driver_attributes = first_driver_attribute(survey.reading);
  std::map<std::string, int> occurrences;
  for (const ModelField& field : survey.reading.fields) {
    if (field.verdict != abi_model::Verdict::Used || !is_comparable(field.name)) continue;
    if (driver_attributes && field.bytes.data >= driver_attributes) continue;
    const int occurrence = ++occurrences[field.name];
    for (const Change change : {Change::ones, Change::zeros}) {
      if (change == Change::zeros && !zero_is_comparable(field.name)) continue;
      const Trial trial = {.targets = {field.bytes}, .change = change, .observe = false};
      printf("%s#%d=%s\t%s\n", field.name.c_str(), occurrence, describe(change),
             errno_name(run_trial(scenario, trial).error).c_str());
    }
  }
}

}  // namespace judge
