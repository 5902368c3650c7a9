// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/lab/words.h"

#include <algorithm>
#include <cctype>
#include <sstream>

#include "verbs-runtime/lab/quantities.h"

namespace runtime::lab {

namespace {

// Text that was pasted from a page or a file brings these along.
std::string in_plain_letters(std::string_view line) {
  constexpr std::pair<std::string_view, std::string_view> kLookAlikes[] = {
      {"\u00a0", " "}, {"\u202f", " "}, {"\ufeff", " "}, {"\u00b5", "u"}, {"\u03bc", "u"},
      {"\u2010", "-"}, {"\u2011", "-"}, {"\u2013", "-"}, {"\u2212", "-"}};
  std::string plain(line);
  for (const auto& [odd, usual] : kLookAlikes) {
    for (size_t at = 0; (at = plain.find(odd, at)) != std::string::npos;)
      plain.replace(at, odd.size(), usual);
  }
  for (char& letter : plain)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return plain;
}

bool belong_together(std::string_view first, std::string_view second) {
  constexpr std::string_view kJoiners = "=/:";
  // The ends of an IPv6 address.
  if (first.ends_with("::") || second.starts_with("::")) return first.back() == '=';
  return kJoiners.find(first.back()) != std::string_view::npos ||
         kJoiners.find(second.front()) != std::string_view::npos ||
         (starts_with_digit(first) && is_unit(second));
}

}  // namespace

std::string in_quotes(std::string_view text) {
  constexpr size_t kLongest = 80;
  std::string shown = "'";
  for (const unsigned char letter : text.substr(0, kLongest)) {
    char escape[sizeof "\\xff"];
    std::snprintf(escape, sizeof escape, std::isprint(letter) ? "%c" : "\\x%02x", letter);
    shown += escape;
  }
  return shown + (text.size() > kLongest ? "...'" : "'");
}

bool starts_with_digit(std::string_view word) {
  return !word.empty() && std::isdigit(static_cast<unsigned char>(word[0]));
}

Words::Words(std::string_view line) {
  std::istringstream stream(in_plain_letters(line));
  for (std::string word; stream >> word;) {
    if (!words_.empty() && belong_together(words_.back(), word)) {
      words_.back() += word;
    } else {
      words_.push_back(word);
    }
  }
}

std::optional<std::string> Words::take_first() {
  return take_if([](std::string_view) { return true; });
}

std::optional<std::string> Words::take_if(const std::function<bool(std::string_view)>& fits) {
  const auto found = std::ranges::find_if(words_, fits);
  if (found == words_.end()) return std::nullopt;
  std::string word = std::move(*found);
  words_.erase(found);
  return word;
}

bool Words::take(std::string_view word) {
  return take_if([&](std::string_view other) { return other == word; }).has_value();
}

bool Words::take_start(std::string_view name) {
  const std::string whole = line();
  const auto same = [](char wanted, char typed) {
    return typed == wanted || (wanted == '-' && (typed == '_' || typed == ' '));
  };
  const auto [missing, rest] = std::ranges::mismatch(name, whole, same);
  if (missing != name.end() || (*rest != ' ' && *rest != '=' && *rest != ':')) return false;
  *this = Words(std::string_view(rest + 1, whole.end()));
  return true;
}

std::optional<std::string> Words::take_value(std::string_view key) {
  const std::string start = std::string(key) + "=";
  if (const auto pair = take_if([&](std::string_view word) { return word.starts_with(start); }))
    return pair->substr(start.size());
  const auto found = std::ranges::find(words_, key);
  if (found == words_.end()) return std::nullopt;
  if (found + 1 == words_.end()) reject("{} lacks its value", in_quotes(key));
  std::string value = std::move(found[1]);
  words_.erase(found, found + 2);
  return value;
}

void Words::divide_at(std::string_view letters) {
  std::string whole = line();
  for (const char letter : letters) std::ranges::replace(whole, letter, ' ');
  *this = Words(whole);
}

// Each word has a blank after it.
std::string Words::line() const {
  std::string whole;
  for (const std::string& word : words_) whole += word + ' ';
  return whole;
}

void Words::require_all_taken() const {
  if (!words_.empty()) reject("{} has no place in it", in_quotes(words_.front()));
}

}  // namespace runtime::lab
