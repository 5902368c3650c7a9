#include "uverbs-report/run_options.h"

#include <cstdlib>

#include "uverbs-report/text.h"

namespace report {
namespace {

constexpr std::pair<std::string_view, const char*> kLeakKinds[] = {
    {"Leak_DefinitelyLost", "definite"},
    {"Leak_IndirectlyLost", "indirect"},
    {"Leak_PossiblyLost", "possible"},
    {"Leak_StillReachable", "reachable"}};

std::set<std::string> leak_kinds_in(std::string_view list) {
  std::set<std::string> kinds;
  for (const auto& [error_kind, word] : kLeakKinds) {
    if (contains(list, "all") || contains(list, word)) kinds.insert(word);
  }
  return kinds;
}

}  // namespace

void RunOptions::add(std::string_view argument, const std::string& tool) {
  for (const std::string& prefix : {"--" + tool + ':', std::string("--memcheck:"), {"--"}}) {
    if (argument.starts_with(prefix)) argument.remove_prefix(prefix.size());
  }
  const std::string_view name = before(argument, "=");
  if (name == argument) return;
  const std::string value(argument.substr(name.size() + 1));
  if (name == "num-callers") num_callers = std::strtoul(value.c_str(), nullptr, 10);
  if (name == "errors-for-leak-kinds") counted_leaks = leak_kinds_in(value);
  if (name == "show-leak-kinds") shown_leaks = leak_kinds_in(value);
  if (name == "show-reachable" && value == "yes") shown_leaks = leak_kinds_in("all");
  if (name == "show-reachable" && value == "no") shown_leaks.erase("reachable");
  if (name == "show-possibly-lost" && value == "yes") shown_leaks.insert("possible");
  if (name == "show-possibly-lost" && value == "no") shown_leaks.erase("possible");
}

bool RunOptions::tolerates(std::string_view error_kind) const {
  for (const auto& [leak_kind, word] : kLeakKinds) {
    if (error_kind == leak_kind) return !counted_leaks.contains(word);
  }
  return false;
}

std::string RunOptions::hidden_leak_kind() const {
  for (const std::string& kind : counted_leaks) {
    if (!shown_leaks.contains(kind)) return kind;
  }
  return "";
}

}  // namespace report
