// Holds the model's reading of one request against the kernel. Prints tab-separated findings:
//   command       FAMILY(NAME)  accepted|refused
//   ignored       FIELD  REASON               garbage in it changed nothing
//   used          FIELD  REASON  WITNESS      some value changed something
//   unconfirmed   FIELD  REASON               called used, but no value changed anything
//   filled        FAMILY(NAME)  BYTES         written where the model leaves the end open
//   disagreement  SUBJECT  EVIDENCE
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <set>

#include "tests/kernel/judge/trial.h"

namespace judge {
namespace {

using abi_model::Verdict;

constexpr int kFirstRuns = 3;
constexpr int kConfirmations = 3;

// The outcome of the unchanged request, less the words that differ from run to run: keys, QP
// numbers, mmap offsets.
class Baseline {
 public:
  explicit Baseline(const Scenario& scenario)
      : scenario_(scenario), usual_(run_trial(scenario, {})) {
    for (int i = 1; i < kFirstRuns; ++i) learn_noise();
  }

  // What the change does, or nothing.
  std::string effect_of(const std::vector<Bytes>& targets, Change change) {
    std::string effect;
    for (int i = 0; i < kConfirmations; ++i) {
      if (i > 0) learn_noise();
      const Outcome outcome = run_trial(scenario_, {.targets = targets, .change = change});
      if (outcome.error != usual_.error) {
        effect = "errno " + errno_name(outcome.error);
        break;
      }
      effect = difference("response", usual_.response, outcome.response, response_noise_);
      if (effect.empty()) effect = difference("state", usual_.state, outcome.state, state_noise_);
      if (effect.empty()) return "";
    }
    return describe(change) + (": " + effect);
  }

 private:
  using Noise = std::set<size_t>;

  static std::string difference(const std::string& part, const State& usual, const State& now,
                                const Noise& noise) {
    if (usual.words.size() != now.words.size()) return part + " of another size";
    for (size_t i = 0; i < now.words.size(); ++i) {
      if (usual.words[i] != now.words[i] && !noise.contains(i)) {
        return part + " word " + std::to_string(i);
      }
    }
    return "";
  }

  static void add_noise(const State& usual, const State& again, Noise& noise) {
    CHECK_EQ(usual.words.size(), again.words.size());
    for (size_t i = 0; i < again.words.size(); ++i) {
      if (usual.words[i] != again.words[i]) noise.insert(i);
    }
  }

  void learn_noise() {
    const Outcome again = run_trial(scenario_, {});
    CHECK_EQ(errno_name(again.error), errno_name(usual_.error));
    add_noise(usual_.response, again.response, response_noise_);
    add_noise(usual_.state, again.state, state_noise_);
  }

  const Scenario& scenario_;
  Outcome usual_;
  Noise response_noise_, state_noise_;
};

bool holds(Bytes range, const uint8_t* byte) {
  return byte >= range.data && byte < range.data + range.size;
}

bool any_holds(const std::vector<Bytes>& ranges, const uint8_t* byte) {
  return std::ranges::any_of(ranges, [&](Bytes range) { return holds(range, byte); });
}

std::string name_of(const Reading& reading) {
  return reading.family + "(" + reading.command + ")";
}

void disagree(const std::string& subject, const std::string& evidence) {
  printf("disagreement\t%s\t%s\n", subject.c_str(), evidence.c_str());
}

std::string first_effect(Baseline& baseline, const std::vector<Bytes>& targets) {
  for (const Change change : kChanges) {
    std::string effect = baseline.effect_of(targets, change);
    if (!effect.empty()) return effect;
  }
  return "";
}

// Every input byte outside the used fields, whether the model names it or not.
std::vector<Bytes> unused_bytes(const Outcome& survey) {
  std::vector<bool> used(survey.inputs.size);
  for (const ModelField& field : survey.reading.fields) {
    if (field.verdict == Verdict::Ignored) continue;
    CHECK(holds(survey.inputs, field.bytes.data));
    std::fill_n(used.begin() + (field.bytes.data - survey.inputs.data), field.bytes.size, true);
  }
  std::vector<Bytes> runs;
  for (size_t i = 0; i < used.size(); ++i) {
    if (used[i]) continue;
    if (i == 0 || used[i - 1]) runs.emplace_back(survey.inputs.data + i, 0);
    ++runs.back().size;
  }
  return runs;
}

// Garbage goes into all at once. Only if that shows is each field tried alone.
void judge_ignored(Baseline& baseline, const Outcome& survey) {
  std::vector<const ModelField*> ignored;
  std::vector<Bytes> targets;
  for (const ModelField& field : survey.reading.fields) {
    if (field.verdict != Verdict::Ignored) continue;
    ignored.push_back(&field);
    targets.push_back(field.bytes);
  }
  std::string joint_effect = first_effect(baseline, unused_bytes(survey));
  if (joint_effect.empty()) joint_effect = first_effect(baseline, targets);

  bool explained = joint_effect.empty();
  for (const ModelField* field : ignored) {
    const std::string effect = joint_effect.empty() ? "" : first_effect(baseline, {field->bytes});
    if (effect.empty()) {
      printf("ignored\t%s\t%s\n", field->name.c_str(), field->reason.c_str());
    } else {
      disagree(field->name, "the model ignores it, but " + effect);
      explained = true;
    }
  }
  if (!explained) disagree("the bytes outside the used fields", joint_effect);
}

void judge_used(Baseline& baseline, const Outcome& survey) {
  for (const ModelField& field : survey.reading.fields) {
    if (field.verdict == Verdict::Undecoded) disagree(field.name, "the model cannot decode it");
    if (field.verdict != Verdict::Used) continue;
    const std::string witness = first_effect(baseline, {field.bytes});
    printf("%s\t%s\t%s\t%s\n", witness.empty() ? "unconfirmed" : "used", field.name.c_str(),
           field.reason.c_str(), witness.c_str());
  }
}

// Two fillers, since the kernel may write the very value that a byte already has.
void judge_written(const Outcome& first, const Outcome& second) {
  std::set<const uint8_t*> overwritten(first.overwritten.begin(), first.overwritten.end());
  overwritten.insert(second.overwritten.begin(), second.overwritten.end());
  size_t filled = 0;
  for (const Bytes& part : {first.inputs, first.outputs}) {
    const bool is_output = part.data == first.outputs.data;
    std::string missed, invented;
    for (size_t i = 0; i < part.size; ++i) {
      const bool claimed = any_holds(first.reading.written, part.data + i);
      const bool open = any_holds(first.reading.open_ended, part.data + i);
      const bool seen = overwritten.contains(part.data + i);
      if (seen && !claimed && open) ++filled;
      if (seen && !claimed && !open) missed += " " + std::to_string(i);
      if (claimed && !seen && is_output) invented += " " + std::to_string(i);
    }
    const char* subject = is_output ? "the output buffers" : "the request";
    if (!missed.empty()) disagree(subject, "the model misses the kernel's write at" + missed);
    if (!invented.empty()) disagree(subject, "the kernel, unlike the model, leaves" + invented);
  }
  if (filled > 0) printf("filled\t%s\t%zu\n", name_of(first.reading).c_str(), filled);
}

Outcome survey_with(const Scenario& scenario, uint8_t filler) {
  ModelView model;
  Outcome survey = run_trial(scenario, {.filler = filler, .model = &model});
  // Lets the tests see that the judge catches a wrong verdict.
  const char* misread = getenv("PASS_OFF_AS_IGNORED");
  for (ModelField& field : survey.reading.fields) {
    if (misread && field.name == misread) field.verdict = Verdict::Ignored;
  }
  return survey;
}

void judge_survey(const Scenario& scenario, const Outcome& survey, const Outcome& to_witness) {
  printf("command\t%s\t%s\n", name_of(survey.reading).c_str(),
         survey.error == 0 ? "accepted" : "refused");
  judge_written(survey, survey_with(scenario, 0x5a));

  Baseline baseline(scenario);
  judge_ignored(baseline, survey);
  judge_used(baseline, to_witness);
}

}  // namespace

void judge_fields(const Scenario& scenario) {
  const Outcome survey = survey_with(scenario, 0xa5);
  const bool to_be_refused = scenario.validity == Validity::refused_by_rxe ||
                             scenario.validity == Validity::refused_in_the_guest;
  if ((survey.error == 0) == to_be_refused) {
    support::fail("the scenario's request gives errno " + errno_name(survey.error));
  }
  judge_survey(scenario, survey, survey);
}

// A driver may refuse either surplus. Of the used fields, only a tail of zeros can be new.
void judge_surplus(const Scenario& scenario) {
  for (const Surplus surplus : {Surplus::room, Surplus::tail}) {
    Scenario longer = scenario;
    longer.surplus = surplus;
    const Outcome survey = survey_with(longer, 0xa5);
    Outcome zeros = survey;
    std::erase_if(zeros.reading.fields, [](const ModelField& field) {
      return field.verdict == Verdict::Used && !field.name.ends_with(".tail)");
    });
    judge_survey(longer, survey, zeros);
  }
}

}  // namespace judge
