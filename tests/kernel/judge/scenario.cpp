#include "tests/kernel/judge/scenario.h"

namespace judge {
namespace {

void add_cases(const std::string& name, const Scenario& scenario) {
  if (scenario.validity != Validity::invalid) {
    support::add_case("fields." + name, [scenario] { judge_fields(scenario); });
    support::add_case("surplus." + name, [scenario] { judge_surplus(scenario); });
  }
  if (scenario.validity != Validity::accepted_in_the_guest &&
      scenario.validity != Validity::refused_in_the_guest) {
    support::add_case("errno." + name, [scenario] { print_errnos(scenario); });
  }
}

}  // namespace

void add_scenario(const std::string& name, const Prepare& prepare, Validity validity) {
  add_cases(name, {prepare, validity, support::Route::write});
}

void add_by_both_routes(const std::string& name, const Prepare& prepare, Validity validity) {
  add_cases(name + ".write", {prepare, validity, support::Route::write});
  add_cases(name + ".invoke", {prepare, validity, support::Route::invoke_write});
}

}  // namespace judge
