// A scenario makes live objects and returns one request on them. Each becomes three cases:
// "fields.NAME" holds the model against the kernel, "surplus.NAME" does so with more driver data
// than the driver knows, and "errno.NAME" prints the answers to the request and to broken forms of
// it, for a comparison of devices.
#pragma once

#include <functional>
#include <string>

#include "tests/kernel/judge/stage.h"
#include "tests/support/cases.h"

namespace judge {

enum class Validity {
  accepted,
  accepted_in_the_guest,  // Needs what the software device lacks, so has no "errno" case.
  refused_by_rxe,         // Well formed, but for a feature that rxe or RoCE lacks.
  refused_in_the_guest,   // Likewise, and has no "errno" case.
  invalid,                // Has only an "errno" case.
};

using Prepare = std::function<Request(Stage&)>;

struct Scenario {
  Prepare prepare;
  Validity validity;
  support::Route route;
  Surplus surplus = Surplus::none;
};

void add_scenario(const std::string& name, const Prepare& prepare,
                  Validity validity = Validity::accepted);

// For a write() command: adds NAME.write and NAME.invoke.
void add_by_both_routes(const std::string& name, const Prepare& prepare,
                        Validity validity = Validity::accepted);

void judge_fields(const Scenario& scenario);
void judge_surplus(const Scenario& scenario);
void print_errnos(const Scenario& scenario);

}  // namespace judge
