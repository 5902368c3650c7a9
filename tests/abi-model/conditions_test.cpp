// Holds the walker against the rules, and the rules against the list of declared conditions.
#include <gtest/gtest.h>

#include <set>

#include "abi-model/cli/declarations.h"
#include "abi-model/commands/catalog.h"
#include "abi-model/walk/scope.h"
#include "tests/abi-model/rules.h"
#include "tests/abi-model/walk.h"

namespace abi_test {
namespace {

using Names = std::set<std::string>;

std::set<std::pair<const Term*, bool>> g_outcomes;

Names counted_fields(const Program& program) {
  Walk walk(program);
  walk.returning();
  Names names;
  for (const Seen& field : walk.fields) {
    if (field.verdict != Verdict::Ignored) names.insert(field.name);
  }
  for (const Seen& field : walk.response_fields) names.insert(field.name);
  return names;
}

Names without(Names names, const Names& others) {
  for (const std::string& other : others) names.erase(other);
  return names;
}

Names split(const std::string& text) {
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), {}};
}

void expect_both_ways(const Condition& condition, const std::string& owner) {
  for (const Term& term : condition) {
    for (const bool outcome : {false, true}) {
      Text text;
      write_term(text, term, outcome, {});
      EXPECT_TRUE(g_outcomes.contains({&term, outcome}))
          << "no rule reaches " << owner << " when " << text.c_str();
    }
  }
}

TEST(Conditions, DecideAsTheKernelDoes) {
  for (const Rule& rule : all_rules()) {
    const Names first = counted_fields(rule.first), second = counted_fields(rule.second);
    EXPECT_EQ(without(second, first), split(rule.only_in_second)) << rule.title;
    EXPECT_EQ(without(first, second), split(rule.only_in_first)) << rule.title;
  }
}

TEST(Conditions, HaveRulesForEachTermBothWays) {
  g_outcomes.clear();
  for (const Rule& rule : all_rules()) {
    counted_fields(rule.first);
    counted_fields(rule.second);
  }
  const auto check = [](const Member& member) {
    expect_both_ways(member.condition, member.name);
    if (member.exceptions == nullptr) return;
    expect_both_ways(member.exceptions->only_if, member.name);
    expect_both_ways(member.exceptions->also_if, member.name);
  };
  for (const Layout* layout : abi_cli::outermost_layouts()) {
    abi_cli::for_each_member(layout->members, check);
  }
  for (const abi_cli::NamedAttribute& named : abi_cli::all_attributes()) {
    abi_cli::for_each_member(List<Member>(&named.attribute->member), check);
  }
  for (const Command* command : abi_cli::all_commands()) {
    for (const Response& choice : command->responses) {
      expect_both_ways(choice.condition, command->name);
    }
  }
  for (const DriverModel* driver : driver_models()) {
    for (const DriverData& data : driver->data) expect_both_ways(data.condition, data.handler);
  }
}

}  // namespace

// The linker puts this between the walker and term_holds; local.mk defines the symbol's name.
bool real_term_holds(const Term& term, uint64_t value, bool given) asm("__real_" TERM_HOLDS);
bool noted_term_holds(const Term& term, uint64_t value, bool given) asm("__wrap_" TERM_HOLDS);

bool noted_term_holds(const Term& term, uint64_t value, bool given) {
  const bool outcome = real_term_holds(term, value, given);
  g_outcomes.insert({&term, outcome});
  return outcome;
}

}  // namespace abi_test
