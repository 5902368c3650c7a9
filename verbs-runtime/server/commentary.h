// SPDX-License-Identifier: GPL-2.0-or-later
// --explain: prints each kind of failure once as it happens, and how often it came at the end.
#pragma once

#include <map>

#include "verbs-runtime/base/explainer.h"

namespace runtime {

class Commentary final : public Explainer {
 public:
  explicit Commentary(int output) : output_(output) {}

  void tell(const Incident& incident) override;
  void count_flush(const Incident& cause) override;
  void print_counts() const;

 private:
  struct Kind {
    Incident first;
    uint64_t times = 1, flushes = 0;
  };

  void print(const Incident& incident, const std::string& counts) const;

  int output_;
  std::vector<Kind> kinds_;  // in the order that they came
  std::map<std::string, size_t> index_by_key_;
  uint64_t untold_ = 0;
};

}  // namespace runtime
