// Visits what the model declares.
#pragma once

#include <functional>

#include "abi-model/cli/names.h"

namespace abi_cli {

// The members, and all members inside them.
void for_each_member(List<Member> members, const std::function<void(const Member&)>& visit);

// The entries that describe the command's driver data.
void for_each_driver_data(const Command& command,
                          const std::function<void(const DriverModel&, const DriverData&)>& visit);

void for_each_extension(
    const Command& method,
    const std::function<void(const DriverModel&, const MethodExtension&)>& visit);

std::vector<const Layout*> framing_layouts();
// Every layout that a declaration names directly; those inside them are reached through members.
std::vector<const Layout*> outermost_layouts();

struct NamedAttribute {
  std::string enumerator;
  const Attribute* attribute;
};
std::vector<NamedAttribute> all_attributes();

}  // namespace abi_cli
