// What the gate needs of the options that Valgrind ran with.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>

namespace report {

struct RunOptions {
  // In Valgrind's own order, which begins with .valgrindrc and VALGRIND_OPTS.
  void add(std::string_view argument, const std::string& tool);

  // Whether an error of this kind is a leak that --error-exitcode passes over.
  bool tolerates(std::string_view error_kind) const;
  // A kind of leak that counts as an error but is not shown, or "".
  std::string hidden_leak_kind() const;

  size_t num_callers = 12;
  std::set<std::string> counted_leaks = {"definite", "possible"};
  std::set<std::string> shown_leaks = {"definite", "possible"};
};

}  // namespace report
