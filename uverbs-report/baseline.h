// The file of accepted findings.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "uverbs-report/sighting.h"

namespace report {

struct Entry {
  Signature signature;
  uint64_t places = 0;  // how many calls may have this finding
  std::string note;     // the user's
  // The user has cut `where` short, to accept any caller.
  bool is_shortened = false;
};

struct Baseline {
  uint64_t version = 0;
  std::vector<Entry> entries;
};

// Throws if the file is missing, damaged or from a newer release.
Baseline read_baseline(const std::string& path);
// In the newest version.
std::string baseline_text(const std::vector<Entry>& entries);

}  // namespace report
