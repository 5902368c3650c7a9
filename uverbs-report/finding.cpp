#include "uverbs-report/finding.h"

#include <algorithm>

#include "uverbs-report/text.h"

namespace report {
namespace {

// Splits "Syscall param uverbs(MODIFY_QP.dest.sl) points to ..." into command and field.
void set_group_and_title(Finding& finding) {
  constexpr std::string_view kPrefix = "Syscall param ";
  std::string_view text = finding.example().message;
  finding.group = finding.example().kind;
  finding.title = before(text, " in loss record ");
  if (!text.starts_with(kPrefix)) return;
  text.remove_prefix(kPrefix.size());
  const size_t open = text.find('(');
  const size_t close = text.find(") ");
  if (close == std::string_view::npos || open > close) return;

  finding.group = text.substr(0, open);
  std::string_view field = text.substr(open + 1, close - open - 1);
  if (finding.group == "uverbs" || finding.group == "rdma_cm") {
    const std::string_view command = before(field, ".");
    finding.group += '(' + std::string(command) + ')';
    if (command != field) field.remove_prefix(command.size() + 1);
  }
  finding.title = std::string(field) + std::string(text.substr(close + 1));
}

std::string describe_stack(const Stack& stack) {
  std::string text;
  for (const Frame& frame : stack) {
    text += (text.empty() ? "   at " : "   by ") + describe(frame) + '\n';
  }
  return text;
}

bool is_same_call(const Frame& first, const Frame& second) {
  return first.function == second.function && site_of(first) == site_of(second);
}

// The first frame by which no other sighting came.
const Frame* parting_frame(const Sighting& sighting, const std::vector<Sighting>& all) {
  if (sighting.frames.empty()) return nullptr;
  ptrdiff_t shared = 0;
  for (const Sighting& other : all) {
    if (&other == &sighting) continue;
    const auto parting = std::ranges::mismatch(sighting.frames, other.frames, is_same_call).in1;
    shared = std::max(shared, parting - sighting.frames.begin());
  }
  return &sighting.frames[std::min<size_t>(shared, sighting.frames.size() - 1)];
}

}  // namespace

const Frame& Finding::frame() const {
  static const Frame unknown;
  const Stack& frames = sightings.front().frames;
  return frames.empty() ? unknown : frames.front();
}

std::string finding_key(const Sighting& sighting) {
  const Stack frames = leading_frames(sighting.example, sighting.frames);
  const Identity identity = identity_of(sighting.example, frames);
  std::string key = identity.kind + '\n' + identity.message;
  for (const std::string& place : identity.where) key += '\n' + place;
  return key + '\n' + site_of(frames);
}

void add_sighting(Finding& finding, Sighting sighting, const std::string& log) {
  finding.occurrences += sighting.example.count;
  if (finding.logs.empty() || finding.logs.back() != log) finding.logs.push_back(log);
  const bool known = std::ranges::any_of(finding.sightings, [&](const Sighting& other) {
    return other.signature.address == sighting.signature.address &&
           std::ranges::equal(other.frames, sighting.frames, is_same_call);
  });
  if (known) return;
  finding.sightings.push_back(std::move(sighting));
  if (finding.sightings.size() == 1) set_group_and_title(finding);
}

std::string describe(const Frame& frame) {
  const std::string function = frame.function.empty() ? "???" : frame.function;
  if (!frame.source.empty()) {
    return function + " (" + frame.source + (frame.line ? site_of(frame) : "") + ")";
  }
  return frame.object.empty() ? function : function + " (in " + frame.object + ")";
}

std::string describe(const Error& error) {
  std::string text = error.message + '\n' + describe_stack(error.stack);
  for (const Detail& detail : error.details) {
    text += ' ' + detail.text + '\n' + describe_stack(detail.stack);
  }
  return text;
}

std::string describe_new_sightings(const Finding& finding) {
  std::string text;
  for (const Sighting& sighting : finding.sightings) {
    if (!sighting.in_baseline) text += describe(sighting.example);
  }
  return text;
}

std::string describe_callers(const Finding& finding) {
  std::string text;
  if (finding.sightings.size() == 1) return text;
  for (const Sighting& sighting : finding.sightings) {
    const Frame* frame = parting_frame(sighting, finding.sightings);
    if (sighting.in_baseline || !frame || frame == sighting.frames.data()) continue;
    text += "called from " + describe(*frame) + '\n';
  }
  return text;
}

std::string describe_logs(const std::vector<std::string>& logs) {
  return logs.size() == 1 ? logs.front()
                          : counted(logs.size(), "log") + ", first in " + logs.front();
}

std::string describe_spread(const Finding& finding) {
  return counted(finding.occurrences, "time") + " in " + describe_logs(finding.logs);
}

}  // namespace report
