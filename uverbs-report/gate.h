// Merges the logs of a run, and decides whether it passes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "uverbs-report/baseline.h"
#include "uverbs-report/finding.h"
#include "uverbs-report/log.h"
#include "uverbs-report/own_code.h"

namespace report {

struct Policy {
  OwnCode own_code;
  std::string source_root = ".";
  std::optional<Baseline> baseline;
  bool require_commands = false;
  bool allow_unfollowed = false;
  uint64_t min_logs = 0;
  uint64_t min_payload = 0;
};

// A reason, apart from findings, for which a run can fail: a log, or a requirement on all of them.
struct Check {
  std::string subject;  // the log's path, or the option
  std::string problem;  // empty if it passed
  bool is_log = true;
};

// "rank0.xml is empty: ..."
std::string describe(const Check& check);

// One of the tool's warnings, however many processes gave it.
struct Unfollowed {
  std::string message;
  Frame frame;  // the first in the user's own code
  std::vector<std::string> logs;
};

// The message, then a line for the frame and one for the logs.
std::string describe(const Unfollowed& unfollowed);

struct Verdict {
  std::vector<Finding> findings;  // by group, then title
  std::vector<Check> checks;
  std::vector<Unfollowed> unfollowed;
  uint64_t logs = 0;
  Totals totals;
  bool has_baseline = false;
  std::vector<Entry> no_longer_seen;  // in the baseline only

  std::vector<Sighting*> sightings();
  size_t new_findings() const;
  size_t failed_checks() const;
  bool passed() const { return new_findings() == 0 && failed_checks() == 0; }
};

Verdict judge(const std::vector<std::string>& paths, const Policy& policy);

}  // namespace report
