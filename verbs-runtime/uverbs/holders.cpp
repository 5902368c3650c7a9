// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/uverbs/holders.h"

namespace runtime {

namespace {

// "2 MRs and 1 QP".
std::string counted(const std::vector<const Object*>& holders) {
  std::map<std::string, uint64_t> counts;
  for (const Object* holder : holders) ++counts[holder->kind()];
  std::vector<std::string> items;
  items.reserve(counts.size());
  for (const auto& [kind, count] : counts) items.push_back(to_text(Count{count, kind.c_str()}));
  return listed(items);
}

std::string named(const std::vector<const Object*>& holders) {
  constexpr size_t kMostNamed = 8;
  std::vector<std::string> items;
  for (const Object* holder : std::span(holders).first(std::min(holders.size(), kMostNamed)))
    items.push_back(to_text(holder->label()));
  if (holders.size() > kMostNamed)
    items.push_back(std::to_string(holders.size() - kMostNamed) + " more");
  return listed(items);
}

}  // namespace

void refuse_as_held(const Object& object, const std::vector<const Object*>& holders) {
  throw Refusal{.error = EBUSY,
                .reason = Reason("The {} is still in use by {}", object.kind(), counted(holders)),
                .detail = named(holders)};
}

}  // namespace runtime
