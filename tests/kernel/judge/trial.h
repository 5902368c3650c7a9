// Runs a scenario once, with some bytes of its request changed, and records what came of it.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "tests/kernel/judge/model_view.h"
#include "tests/kernel/judge/scenario.h"

namespace judge {

enum class Change { ones, zeros, first_bit, last_bit, second_bit, inverse, random };

inline constexpr std::array kChanges = {Change::ones,     Change::zeros,      Change::first_bit,
                                        Change::last_bit, Change::second_bit, Change::inverse,
                                        Change::random};

const char* describe(Change change);
std::string errno_name(int error);

struct Trial {
  std::vector<Bytes> targets;
  Change change = Change::ones;
  uint8_t filler = 0xa5;  // What the output buffers hold beforehand.
  bool observe = true;
  ModelView* model = nullptr;
};

struct Outcome {
  int error = 0;
  State response, state;
  Reading reading;  // If the trial had a model.
  Bytes inputs, outputs;
  std::vector<const uint8_t*> overwritten;  // If the trial had a model.
};

Outcome run_trial(const Scenario& scenario, const Trial& trial);

}  // namespace judge
