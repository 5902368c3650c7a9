#include "abi-model/cli/driver_summary.h"

#include <iterator>

#include "abi-model/cli/declarations.h"
#include "abi-model/commands/catalog.h"

namespace abi_cli {
namespace {

// Those between DriverCall::None and DriverCall::Wrapped.
constexpr const char* kCallNames[] = {"alloc_ucontext", "query_device",
                                      "alloc_pd",       "alloc_mw",
                                      "create_ah",      "create_cq",
                                      "resize_cq",      "create_qp",
                                      "modify_qp",      "create_srq",
                                      "modify_srq",     "create_wq",
                                      "modify_wq",      "create_rwq_ind_table",
                                      "create_flow",    "reg_user_mr",
                                      "rereg_user_mr",  "alloc_xrcd",
                                      "destroy"};
static_assert(std::size(kCallNames) + 1 == static_cast<size_t>(DriverCall::Wrapped));

void add_calls(DriverSummary& summary) {
  const DriverModel& driver = *summary.driver;
  for (size_t i = 0; i < std::size(kCallNames); ++i) {
    const auto call = static_cast<DriverCall>(i + 1);
    bool has_data = false;
    bool decoded = driver.is_without_data(call);
    for (const DriverData& data : driver.data) {
      if (data.call != call) continue;
      has_data |= !data.request.empty() || !data.response.empty();
      decoded = true;
    }
    if (has_data) summary.with_data.emplace_back(kCallNames[i]);
    if (!decoded) summary.undecoded.emplace_back(kCallNames[i]);
  }
}

void add_methods(DriverSummary& summary) {
  for (const Command* command : all_commands()) {
    if (command->driver == summary.driver->id) summary.methods.push_back(listed_name(*command));
    bool is_extended = false;
    for_each_extension(*command, [&](const DriverModel& driver, const MethodExtension&) {
      is_extended |= &driver == summary.driver;
    });
    if (is_extended) summary.extended_methods.push_back(listed_name(*command));
  }
}

}  // namespace

std::vector<DriverSummary> summarise_drivers() {
  std::vector<DriverSummary> summaries;
  for (const DriverModel* driver : driver_models()) {
    DriverSummary& summary = summaries.emplace_back(DriverSummary{driver});
    add_calls(summary);
    add_methods(summary);
  }
  return summaries;
}

}  // namespace abi_cli
