#include "uverbs-report/outputs.h"
#include "uverbs-report/text.h"

namespace report {
namespace {

std::string indented(std::string_view lines) {
  return "    " + replace_all(std::string(trimmed(lines)), "\n", "\n    ") + '\n';
}

bool is_a_reason(const Error& error, const Detail& detail) {
  if (error.kind.starts_with("UverbsFailed") || error.kind == "UverbsFatalEvent")
    return detail.stack.empty();
  return detail.text.starts_with("The kernel ") || detail.text.starts_with("In your call ");
}

std::string finding_text(const Finding& finding, bool with_stacks) {
  std::string text = "at " + describe(finding.frame()) + '\n';
  for (const Detail& detail : finding.example().details) {
    if (is_a_reason(finding.example(), detail)) text += detail.text + '\n';
  }
  text += describe_callers(finding);
  if (with_stacks) text = describe_new_sightings(finding);
  text += describe_spread(finding) + '\n';
  if (const uint64_t places = finding.sightings.front().exceeded_places) {
    text +=
        "the baseline accepts this at " + counted(places, "place") + ", and there are more now\n";
  }
  return "  " + finding.title + '\n' + indented(text);
}

std::string findings_text(const Verdict& verdict, bool with_stacks) {
  std::string text;
  std::string_view group;
  for (const Finding& finding : verdict.findings) {
    if (finding.in_baseline()) continue;
    if (finding.group != group) text += (text.empty() ? "" : "\n") + finding.group + '\n';
    group = finding.group;
    text += finding_text(finding, with_stacks);
  }
  return text.empty() ? text : text + '\n';
}

std::string totals_text(const Verdict& verdict) {
  std::string text = "Logs: " + std::to_string(verdict.logs) + '\n';
  if (const auto& commands = verdict.totals.commands) {
    text += "RDMA commands: " + std::to_string(commands->decoded) + " decoded, " +
            std::to_string(commands->undecoded) + " not decoded, " +
            std::to_string(commands->unknown_attributes) + " unknown ioctl attributes\n";
  }
  if (const auto& payload = verdict.totals.payload) {
    text += "RDMA payload: " + counted(payload->total(), "byte") + " followed\n";
  }
  if (verdict.totals.tolerated_leaks) {
    text += "Not counted: " + counted(verdict.totals.tolerated_leaks, "leak record") +
            " outside --errors-for-leak-kinds\n";
  }
  if (verdict.has_baseline) {
    text += "Baseline: " + counted(verdict.findings.size() - verdict.new_findings(), "finding") +
            " accepted, " + std::to_string(verdict.no_longer_seen.size()) + " no longer seen\n";
  }
  for (const Entry& entry : verdict.no_longer_seen) {
    const Signature& gone = entry.signature;
    text += "  gone: " + printable(gone.message.empty() ? gone.kind : gone.message) +
            (gone.places.empty() ? "" : " at " + printable(gone.places.front().text())) + '\n';
  }
  return text;
}

}  // namespace

std::string summary_text(const Verdict& verdict, bool with_stacks) {
  std::string text = findings_text(verdict, with_stacks);
  for (const Unfollowed& unfollowed : verdict.unfollowed) {
    text += "Warning: " + describe(unfollowed) + '\n';
  }
  for (const Check& check : verdict.checks) {
    if (!check.problem.empty()) text += "Problem: " + describe(check) + '\n';
  }
  text += totals_text(verdict);
  text += verdict.passed() ? "PASSED: " : "FAILED: ";
  text += counted(verdict.new_findings(), verdict.has_baseline ? "new finding" : "finding");
  if (verdict.failed_checks()) text += ", " + counted(verdict.failed_checks(), "problem");
  return text + '\n';
}

}  // namespace report
