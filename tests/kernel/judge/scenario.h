// A scenario makes live objects and returns one request on them. Each becomes two cases:
// "fields.NAME" holds the model against the kernel, and "errno.NAME" prints the answers to the
// request and to broken forms of it, for a comparison of devices.
#pragma once

#include <functional>
#include <string>

#include "tests/kernel/judge/stage.h"
#include "tests/support/cases.h"

namespace judge {

enum class Validity {
  accepted,
  accepted_in_the_guest,  // Needs its interface or a kernel AH, so has no "errno" case.
  refused_by_rxe,         // Well formed, but for a feature that rxe or RoCE lacks.
  invalid,                // Has no "fields" case.
};

using Prepare = std::function<Request(Stage&)>;

struct Scenario {
  Prepare prepare;
  Validity validity;
  support::Route route;
};

void add_scenario(const std::string& name, const Prepare& prepare,
                  Validity validity = Validity::accepted);

// For a write() command: adds NAME.write and NAME.invoke.
void add_by_both_routes(const std::string& name, const Prepare& prepare,
                        Validity validity = Validity::accepted);

void judge_fields(const Scenario& scenario);
void print_errnos(const Scenario& scenario);

}  // namespace judge
