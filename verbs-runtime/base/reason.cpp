// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/base/reason.h"

#include <cctype>
#include <cinttypes>
#include <cstring>

namespace runtime {

namespace {

std::string hexadecimal(uint64_t number) {
  char text[sizeof "0x" + 2 * sizeof number];
  std::snprintf(text, sizeof text, "0x%" PRIx64, number);
  return text;
}

}  // namespace

Reason::Reason(const char* wording, std::initializer_list<Value> values) : literal_(wording) {
  std::string line;
  std::string_view rest = wording;
  for (const auto& [text, number] : values) {
    const size_t gap = rest.find('{');
    line += rest.substr(0, gap);
    line += rest[gap + 1] == 'x' && number ? hexadecimal(*number) : text;
    rest.remove_prefix(rest.find('}', gap) + 1);
  }
  line += rest;
  filled_ = std::make_shared<const std::string>(std::move(line));
}

std::string to_text(const Reason& reason) {
  std::string clause = reason.text();
  // Names such as QP and INIT keep their capitals.
  if (clause.size() > 1 && !std::isupper(clause[1]))
    clause[0] = static_cast<char>(std::tolower(clause[0]));
  return clause;
}

std::string listed(const std::vector<std::string>& items) {
  std::string text;
  for (size_t index = 0; index < items.size(); ++index) {
    if (index != 0) text += index + 1 == items.size() ? " and " : ", ";
    text += items[index];
  }
  return text;
}

std::string to_text(Count count) {
  return std::to_string(count.number) + " " + count.noun + (count.number == 1 ? "" : "s");
}

std::string to_text(Flags flags) {
  std::vector<std::string> items;
  uint64_t unnamed = flags.bits;
  for (size_t bit = 0; bit < flags.names.size(); ++bit) {
    if (!(flags.bits >> bit & 1) || !flags.names[bit]) continue;
    items.emplace_back(flags.names[bit]);
    unnamed &= ~(uint64_t{1} << bit);
  }
  if (unnamed != 0 || items.empty()) items.push_back(hexadecimal(unnamed));
  return listed(items);
}

std::string to_text(ErrorName name) {
  const char* known = strerrorname_np(name.error);
  return known ? known : "errno " + std::to_string(name.error);
}

}  // namespace runtime
