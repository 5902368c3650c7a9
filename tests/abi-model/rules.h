// The kernel's conditions, written from its source as pairs of calls that differ in one respect.
#pragma once

#include <string>

#include "tests/abi-model/program.h"

namespace abi_test {

struct Rule {
  std::string title;
  Program first, second;
  // The fields that the kernel uses or writes in one of the calls only. All others must agree.
  std::string only_in_second, only_in_first = "";
};

using Rules = std::vector<Rule>;

inline std::vector<void (*)(Rules&)> g_rule_sets;

// RULES(efa) { rules.push_back(...); }
#define RULES(name)                                                              \
  static void add_##name##_rules(Rules& rules);                                  \
  static const auto name##_rules = g_rule_sets.emplace_back(add_##name##_rules); \
  static void add_##name##_rules(Rules& rules)

inline Rules all_rules() {
  Rules rules;
  for (const auto add : g_rule_sets) add(rules);
  return rules;
}

// under("dest", "dlid sl") is "dest.dlid dest.sl ".
inline std::string under(const std::string& parent, const std::string& names) {
  std::string paths = parent + ".";
  for (const char letter : names) paths += letter == ' ' ? " " + parent + "." : std::string{letter};
  return paths + " ";
}

}  // namespace abi_test
