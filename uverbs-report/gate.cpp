#include "uverbs-report/gate.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "uverbs-report/files.h"
#include "uverbs-report/text.h"

namespace report {
namespace {

using FindingsBySite = std::map<std::string, Finding>;
using Merged = std::map<Identity, FindingsBySite>;

void merge(Merged& merged, const Log& log, const std::string& name, const OwnCode& own_code) {
  for (const Error& error : log.errors) {
    const Finding seen = finding_of(error, own_code);
    Finding& finding = merged[seen.identity].try_emplace(seen.site, seen).first->second;
    finding.occurrences += error.count;
    if (finding.logs.empty() || finding.logs.back() != name) finding.logs.push_back(name);
  }
}

void add_totals(Verdict& verdict, const Log& log) {
  verdict.logs++;
  verdict.tolerated_leaks += log.tolerated_leaks;
  if (!log.commands) return;
  CommandCounts& total = verdict.commands ? *verdict.commands : verdict.commands.emplace();
  total.decoded += log.commands->decoded;
  total.undecoded += log.commands->undecoded;
  total.unknown_attributes += log.commands->unknown_attributes;
}

// If there are more places than were accepted, nothing says which is the new one: all are shown.
void apply_baseline(const Baseline& baseline, Merged& merged, Verdict& verdict) {
  verdict.has_baseline = true;
  for (const auto& [identity, accepted] : baseline) {
    const auto found = merged.find(identity);
    if (found == merged.end()) {
      verdict.no_longer_seen.push_back(identity);
      continue;
    }
    for (auto& [site, finding] : found->second) {
      finding.accepted_places = accepted.places;
      finding.in_baseline = found->second.size() <= accepted.places;
    }
  }
}

std::string commands_problem(const Verdict& verdict) {
  if (!verdict.commands) {
    return "no RDMA command was checked: no log has the summary that --tool=uverbscheck writes";
  }
  if (verdict.commands->decoded > 0) return "";
  return "no RDMA command was checked: did the program find a device, and did it run in a traced "
         "process?";
}

std::string logs_problem(uint64_t found, uint64_t expected) {
  if (found >= expected) return "";
  return "found " + counted(found, "log") + " of " + std::to_string(expected);
}

}  // namespace

std::string describe(const Check& check) {
  return check.subject + (check.is_log ? " " : ": ") + check.problem;
}

size_t Verdict::new_findings() const {
  return std::ranges::count(findings, false, &Finding::in_baseline);
}

size_t Verdict::failed_checks() const {
  return std::ranges::count_if(checks, [](const Check& check) { return !check.problem.empty(); });
}

Verdict judge(const std::vector<std::string>& paths, const Policy& policy) {
  Verdict verdict;
  Merged merged;
  for (const Input& input : find_logs(paths)) {
    const std::string name = printable(input.path);
    if (!input.problem.empty()) {
      verdict.checks.push_back({name, input.problem});
      continue;
    }
    const Log log = read_log(input.path);
    verdict.checks.push_back({name, log.problem});
    merge(merged, log, name, policy.own_code);
    add_totals(verdict, log);
  }
  if (policy.require_commands) {
    verdict.checks.push_back({"--require-commands", commands_problem(verdict), false});
  }
  if (policy.min_logs) {
    verdict.checks.push_back({"--min-logs", logs_problem(verdict.logs, policy.min_logs), false});
  }
  if (policy.baseline) apply_baseline(*policy.baseline, merged, verdict);

  for (auto& [identity, by_site] : merged) {
    for (auto& [site, finding] : by_site) verdict.findings.push_back(std::move(finding));
  }
  std::ranges::stable_sort(verdict.findings, {}, [](const Finding& finding) {
    return std::tie(finding.group, finding.title, finding.frame.source, finding.frame.line);
  });
  return verdict;
}

}  // namespace report
