// What the subcommands print, as text and as JSON.
#pragma once

#include "abi-model/cli/audit.h"
#include "abi-model/cli/description.h"
#include "abi-model/cli/driver_summary.h"

namespace abi_cli {

std::string list_as_text();
std::string as_text(const std::vector<DriverSummary>& drivers);
std::string as_text(const Description& description);
std::string as_text(const Audit& audit);

std::string list_as_json();
std::string as_json(const std::vector<DriverSummary>& drivers);
std::string as_json(const Description& description);
std::string as_json(const Audit& audit);

}  // namespace abi_cli
