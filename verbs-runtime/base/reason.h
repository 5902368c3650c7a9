// SPDX-License-Identifier: GPL-2.0-or-later
// Why something failed: one line, in the terms of the program's source.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace runtime {

// A literal with a gap for each value: {} or, for hexadecimal, {x}. Any other does not compile.
template <size_t kValues>
struct Wording {
  consteval Wording(const char* literal) : text(literal) {
    const std::string_view line = literal;
    size_t gaps = 0;
    for (size_t at = 0; at < line.size(); ++at) {
      if (line[at] == '\n') must_be_one_line_without_a_full_stop();
      if (line[at] != '{') continue;
      const std::string_view rest = line.substr(at);
      if (!rest.starts_with("{}") && !rest.starts_with("{x}")) must_have_a_gap_for_each_value();
      ++gaps;
    }
    if (line.empty() || line.ends_with('.')) must_be_one_line_without_a_full_stop();
    if (gaps != kValues) must_have_a_gap_for_each_value();
  }

  const char* text;

 private:
  // Never defined: the compiler's message names the one that was called.
  static void must_be_one_line_without_a_full_stop();
  static void must_have_a_gap_for_each_value();
};

// One without values costs nothing to make. Any is cheap to copy, and none is empty.
class Reason {
 public:
  explicit Reason(Wording<0> wording) : literal_(wording.text) {}
  // A value is a number, a string, or anything that has a to_text().
  template <class... Values>
  requires(sizeof...(Values) != 0)
      [[gnu::cold, gnu::noinline]] Reason(Wording<sizeof...(Values)> wording,
                                          const Values&... values)
      : Reason(wording.text, {value_of(values)...}) {}
  // Declared so that there is no move, which would leave a reason without its values.
  Reason(const Reason&) = default;
  Reason& operator=(const Reason&) = default;

  const char* text() const { return filled_ ? filled_->c_str() : literal_; }

 private:
  struct Value {
    std::string text;
    std::optional<uint64_t> number;
  };

  Reason(const char* wording, std::initializer_list<Value> values);

  template <class T>
  static Value value_of(const T& value) {
    if constexpr (std::is_convertible_v<const T&, uint64_t>) {
      return {std::to_string(value), static_cast<uint64_t>(value)};
    } else if constexpr (std::is_convertible_v<const T&, std::string>) {
      return {value, std::nullopt};
    } else {
      return {to_text(value), std::nullopt};
    }
  }

  const char* literal_;
  std::shared_ptr<const std::string> filled_;
};

// As a clause of another reason.
std::string to_text(const Reason& reason);

// "A, B and C".
std::string listed(const std::vector<std::string>& items);

// "1 MR" or "2 MRs".
struct Count {
  uint64_t number;
  const char* noun;
};
std::string to_text(Count count);

// The bits that are set, each by its name if it has one.
struct Flags {
  uint64_t bits;
  std::span<const char* const> names;
};
std::string to_text(Flags flags);

// "EINVAL".
struct ErrorName {
  int error;
};
std::string to_text(ErrorName name);

}  // namespace runtime
