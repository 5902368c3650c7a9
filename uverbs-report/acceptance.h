// Which sightings a baseline accepts.
#pragma once

#include <vector>

#include "uverbs-report/baseline.h"

namespace report {

// Marks the sightings, and returns the entries that describe none.
std::vector<Entry> apply_baseline(const Baseline& baseline,
                                  const std::vector<Sighting*>& sightings);

// Entries that accept exactly these, with the notes and the shortened entries of the previous ones.
std::vector<Entry> entries_for(const std::vector<Sighting*>& sightings, const Baseline& previous);

}  // namespace report
