// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/server/commentary.h"

#include <cctype>
#include <cstdio>

namespace runtime {

namespace {

constexpr size_t kMostKinds = 1000;

// Digits within a name, as in IBV_MTU_256, are no number.
std::string without_numbers(std::string_view text) {
  std::string rest;
  bool in_word = false, in_number = false;
  for (const unsigned char letter : text) {
    const bool is_of_word = std::isalnum(letter) || letter == '_';
    in_number = is_of_word && (in_word ? in_number : std::isdigit(letter) != 0);
    in_word = is_of_word;
    if (!in_number) rest += static_cast<char>(letter);
  }
  return rest;
}

// A program that probes a limit, or fails on each of its QPs, differs only in the numbers.
std::string key_of(const Incident& incident) {
  return std::to_string(incident.process) + without_numbers(incident.what.text()) +
         without_numbers(incident.why.text());
}

}  // namespace

// In one write, because the clients share the file.
void Commentary::print(const Incident& incident, const std::string& counts) const {
  dprintf(output_, "uverbs-run: pid %u: %s%s\n  %s%s%s\n", incident.process, incident.what.text(),
          counts.c_str(), incident.why.text(), incident.detail.empty() ? "" : ": ",
          incident.detail.c_str());
}

void Commentary::tell(const Incident& incident) {
  std::string key = key_of(incident);
  if (const auto known = index_by_key_.find(key); known != index_by_key_.end()) {
    ++kinds_[known->second].times;
  } else if (kinds_.size() == kMostKinds) {
    ++untold_;
  } else {
    kinds_.push_back({incident});
    index_by_key_.emplace(std::move(key), kinds_.size() - 1);
    print(incident, "");
  }
}

void Commentary::count_flush(const Incident& cause) {
  const auto known = index_by_key_.find(key_of(cause));
  if (known != index_by_key_.end()) ++kinds_[known->second].flushes;
}

void Commentary::print_counts() const {
  for (const auto& [first, times, flushes] : kinds_) {
    std::vector<std::string> counts;
    if (times > 1) counts.push_back(std::to_string(times) + " like it in all");
    if (flushes != 0) counts.push_back(to_text(Count{flushes, "request"}) + " flushed as a result");
    if (!counts.empty()) print(first, " (" + listed(counts) + ")");
  }
  if (untold_ != 0) {
    dprintf(output_, "uverbs-run: not shown, past the first %zu kinds: %s\n", kMostKinds,
            to_text(Count{untold_, "failure"}).c_str());
  }
}

}  // namespace runtime
