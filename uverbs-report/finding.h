// A finding is an error at one place in the user's code, however many processes met it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "uverbs-report/sighting.h"

namespace report {

struct Finding {
  // One for each way to the place. Those that the baseline lacks come first.
  std::vector<Sighting> sightings;

  std::string group;  // "uverbs(MODIFY_QP)", or the kind if the error is about no call
  std::string title;  // "dest.static_rate points to uninitialised byte(s)"

  uint64_t occurrences = 0;
  std::vector<std::string> logs;
  std::string program;  // of the first log

  const Error& example() const { return sightings.front().example; }
  // The first in the user's own code.
  const Frame& frame() const;
  bool in_baseline() const { return sightings.front().in_baseline; }
};

// Equal for the sightings of one finding.
std::string finding_key(const Sighting& sighting);
void add_sighting(Finding& finding, Sighting sighting, const std::string& log);

// "connect_qp (/src/connect.c:42)"
std::string describe(const Frame& frame);
// The error with all its stacks, as Valgrind would print it.
std::string describe(const Error& error);
// The same for each sighting that the baseline lacks.
std::string describe_new_sightings(const Finding& finding);
// If there are several ways to the place, a line for each that the baseline lacks:
// "called from old_bug (/src/app.c:14)".
std::string describe_callers(const Finding& finding);
// "rank0.xml", or "4 logs, first in rank0.xml"
std::string describe_logs(const std::vector<std::string>& logs);
// "8 times in 4 logs, first in rank0.xml"
std::string describe_spread(const Finding& finding);

}  // namespace report
