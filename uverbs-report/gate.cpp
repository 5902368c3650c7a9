#include "uverbs-report/gate.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "uverbs-report/acceptance.h"
#include "uverbs-report/log_search.h"
#include "uverbs-report/text.h"

namespace report {
namespace {

class Run {
 public:
  explicit Run(const Policy& policy) : policy_(policy), statements_(policy.source_root) {}

  void add_log(const std::string& name, const Log& log, std::filesystem::file_time_type written) {
    verdict_.checks.push_back({name, log.problem});
    verdict_.logs++;
    verdict_.totals.add(log.totals);
    if (log.has_errors_elsewhere) checks_of_heirs_.push_back(verdict_.checks.size() - 1);
    for (const Error& error : log.errors) {
      Sighting sighting =
          sighting_of(error, {policy_.own_code, statements_, written, log.num_callers});
      Finding& finding = findings_[finding_key(sighting)];
      if (finding.logs.empty()) finding.program = log.program;
      add_sighting(finding, std::move(sighting), name);
    }
    for (const Error& warning : log.unfollowed) add_unfollowed(warning, name);
  }

  // A damaged archive says more than the log that it has cut short.
  void add_problem(const std::string& name, const std::string& problem) {
    std::vector<Check>& checks = verdict_.checks;
    if (checks.empty() || checks.back().subject != name) checks.push_back({name, ""});
    checks.back().problem = problem;
  }

  Verdict finish() {
    for (const size_t index : checks_of_heirs_) {
      std::string& problem = verdict_.checks[index].problem;
      if (!findings_.empty() || !problem.empty()) continue;
      problem = "counts errors from before a fork or an exec, and the log that has them is missing";
    }
    for (auto& [key, finding] : findings_) verdict_.findings.push_back(std::move(finding));
    return std::move(verdict_);
  }

 private:
  void add_unfollowed(const Error& warning, const std::string& log) {
    std::vector<Unfollowed>& all = verdict_.unfollowed;
    auto known = std::ranges::find(all, warning.message, &Unfollowed::message);
    if (known == all.end()) {
      const Stack frames = policy_.own_code.frames(warning.stack);
      known = all.insert(known, {warning.message, frames.empty() ? Frame() : frames.front(), {}});
    }
    if (known->logs.empty() || known->logs.back() != log) known->logs.push_back(log);
  }

  const Policy& policy_;
  Statements statements_;
  Verdict verdict_;
  std::map<std::string, Finding> findings_;
  std::vector<size_t> checks_of_heirs_;
};

std::string commands_problem(const Verdict& verdict, bool allow_unfollowed) {
  const std::optional<CommandCounts>& commands = verdict.totals.commands;
  if (!commands) {
    return "no RDMA command was checked: no log has the summary that --tool=uverbscheck writes";
  }
  if (commands->decoded == 0) {
    return "no RDMA command was checked: did the program find a device, and did it run in a traced "
           "process?";
  }
  if (verdict.unfollowed.empty() || allow_unfollowed) return "";
  return verdict.unfollowed.front().message + "; --allow-unfollowed accepts that";
}

std::string logs_problem(uint64_t found, uint64_t expected) {
  if (found >= expected) return "";
  return "found " + counted(found, "log") + " of " + std::to_string(expected);
}

std::string payload_problem(const std::optional<Payload>& payload, uint64_t expected) {
  if (!payload) return "no log has the count of payload that --tool=uverbscheck writes";
  if (payload->total() >= expected) return "";
  return "followed " + counted(payload->total(), "byte") + " of payload, not " +
         std::to_string(expected) + ": did the data go by shared memory or TCP?";
}

void check_requirements(Verdict& verdict, const Policy& policy) {
  const auto check = [&](const char* option, const std::string& problem) {
    verdict.checks.push_back({option, problem, false});
  };
  if (policy.require_commands) {
    check("--require-commands", commands_problem(verdict, policy.allow_unfollowed));
  }
  if (policy.min_logs) check("--min-logs", logs_problem(verdict.logs, policy.min_logs));
  if (policy.min_payload) {
    check("--min-payload", payload_problem(verdict.totals.payload, policy.min_payload));
  }
}

}  // namespace

std::string describe(const Check& check) {
  return check.subject + (check.is_log ? " " : ": ") + check.problem;
}

std::string describe(const Unfollowed& unfollowed) {
  return unfollowed.message + "\n    at " + describe(unfollowed.frame) + "\n    in " +
         describe_logs(unfollowed.logs);
}

std::vector<Sighting*> Verdict::sightings() {
  std::vector<Sighting*> all;
  for (Finding& finding : findings) {
    for (Sighting& sighting : finding.sightings) all.push_back(&sighting);
  }
  return all;
}

size_t Verdict::new_findings() const {
  return std::ranges::count(findings, false, &Finding::in_baseline);
}

size_t Verdict::failed_checks() const {
  return std::ranges::count_if(checks, [](const Check& check) { return !check.problem.empty(); });
}

Verdict judge(const std::vector<std::string>& paths, const Policy& policy) {
  Run run(policy);
  search_for_logs(
      paths,
      [&](const Unpacked& file, std::filesystem::file_time_type written) {
        run.add_log(printable(file.name), read_log(file.content), written);
      },
      [&](const std::string& name, const std::string& problem) {
        run.add_problem(printable(name), printable(problem));
      });
  Verdict verdict = run.finish();
  check_requirements(verdict, policy);
  if (policy.baseline) {
    verdict.has_baseline = true;
    verdict.no_longer_seen = apply_baseline(*policy.baseline, verdict.sightings());
    for (Finding& finding : verdict.findings) {
      std::ranges::stable_sort(finding.sightings, {}, &Sighting::in_baseline);
    }
  }
  std::ranges::stable_sort(verdict.findings, {}, [](const Finding& finding) {
    return std::tie(finding.group, finding.title, finding.frame().source, finding.frame().line);
  });
  return verdict;
}

}  // namespace report
