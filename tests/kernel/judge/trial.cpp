#include "tests/kernel/judge/trial.h"

#include <cstring>

namespace judge {
namespace {

uint8_t changed_byte(Change change, Bytes target, size_t offset) {
  const uint8_t old = target.data[offset];
  switch (change) {
    case Change::ones:
      return 0xff;
    case Change::zeros:
      return 0;
    case Change::first_bit:
      return offset == 0 ? old ^ 1 : old;
    case Change::last_bit:  // The lowest, in a big-endian field.
      return offset + 1 == target.size ? old ^ 1 : old;
    case Change::second_bit:
      return offset == 0 ? old ^ 2 : old;
    case Change::inverse:
      return ~old;
    case Change::random:  // The same in every run.
      return ((target.address() + offset) * 0x9e3779b97f4a7c15) >> 56;
  }
  return old;
}

class Snapshot {
 public:
  explicit Snapshot(Bytes bytes) : bytes_(bytes), old_(bytes.data, bytes.data + bytes.size) {}

  void list_changes(std::vector<const uint8_t*>& changes) const {
    for (size_t i = 0; i < old_.size(); ++i) {
      if (bytes_.data[i] != old_[i]) changes.push_back(bytes_.data + i);
    }
  }

 private:
  Bytes bytes_;
  std::vector<uint8_t> old_;
};

}  // namespace

const char* describe(Change change) {
  constexpr std::array kNames = {"ones",       "zeros",   "first bit", "last bit",
                                 "second bit", "inverse", "random"};
  return kNames.at(static_cast<size_t>(change));
}

std::string errno_name(int error) {
  if (error == 0) return "0";
  const char* name = strerrorname_np(error);
  return name ? name : std::to_string(error);
}

Outcome run_trial(const Scenario& scenario, const Trial& trial) {
  Stage stage(scenario.route, trial.model, scenario.surplus);
  const Request request = scenario.prepare(stage);
  for (const Bytes& target : trial.targets) {
    for (size_t i = 0; i < target.size; ++i) target.data[i] = changed_byte(trial.change, target, i);
  }

  Outcome outcome;
  outcome.inputs = stage.inputs();
  outcome.outputs = stage.outputs();
  memset(outcome.outputs.data, trial.filler, outcome.outputs.size);
  const Snapshot inputs(outcome.inputs), outputs(outcome.outputs);

  outcome.error = stage.send(request);
  outcome.response.add_bytes(outcome.outputs);
  if (trial.model) {
    outcome.reading = trial.model->reading();
    inputs.list_changes(outcome.overwritten);
    outputs.list_changes(outcome.overwritten);
  }
  if (trial.observe && outcome.error == 0) outcome.state = stage.state();
  return outcome;
}

}  // namespace judge
