// The file of accepted findings.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "uverbs-report/finding.h"

namespace report {

struct Accepted {
  uint64_t places = 0;  // how many lines may have this finding
  std::string note;     // the user's
};

using Baseline = std::map<Identity, Accepted>;

// Throws if the file is missing, damaged or from a newer release.
Baseline read_baseline(const std::string& path);

// A baseline that accepts exactly these findings, with the notes of the previous one.
std::string baseline_text(const std::vector<Finding>& findings, const Baseline& previous);

}  // namespace report
