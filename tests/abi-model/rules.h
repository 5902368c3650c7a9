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

void add_uverbs_rules(Rules& rules);
void add_rdma_cm_rules(Rules& rules);
void add_driver_rules(Rules& rules);

inline Rules all_rules() {
  Rules rules;
  add_uverbs_rules(rules);
  add_rdma_cm_rules(rules);
  add_driver_rules(rules);
  return rules;
}

// under("dest", "dlid sl") is "dest.dlid dest.sl ".
inline std::string under(const std::string& parent, const std::string& names) {
  std::string paths = parent + ".";
  for (const char letter : names) paths += letter == ' ' ? " " + parent + "." : std::string{letter};
  return paths + " ";
}

}  // namespace abi_test
