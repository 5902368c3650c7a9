// SPDX-License-Identifier: GPL-2.0-or-later
// A line that a person has typed, as words.
#pragma once

#include <functional>
#include <optional>
#include <stdexcept>

#include "verbs-runtime/base/reason.h"

namespace runtime::lab {

// Says what is wrong with the user's text.
template <class... Values>
[[noreturn]] void reject(Wording<sizeof...(Values)> wording, const Values&... values) {
  throw std::invalid_argument(Reason(wording, values...).text());
}

// In quotes, cut short if it is long, and with escapes for what a terminal would not show.
std::string in_quotes(std::string_view text);

bool starts_with_digit(std::string_view word);

// They are in lower case. Blanks of any kind divide them, but not those around `=`, `/` and `:`,
// nor those before a unit: "5 %" and "seed = 7" are one word each.
class Words {
 public:
  explicit Words(std::string_view line);

  // Each removes what it finds, wherever that is in the line.
  std::optional<std::string> take_first();
  std::optional<std::string> take_if(const std::function<bool(std::string_view)>& fits);
  bool take(std::string_view word);
  // From the start of the line. Its hyphens may be '_' or blanks, and '=' or ':' may follow it.
  bool take_start(std::string_view name);
  // From "KEY=VALUE" or "KEY VALUE".
  std::optional<std::string> take_value(std::string_view key);

  // These letters count as blanks from now on.
  void divide_at(std::string_view letters);
  void require_all_taken() const;

 private:
  std::string line() const;

  std::vector<std::string> words_;
};

}  // namespace runtime::lab
