// The names by which people ask for commands and flags.
#pragma once

#include <string>
#include <vector>

#include "abi-model/declare/command.h"

namespace abi_cli {

using namespace abi_model;

std::string upper(std::string text);

// In the order of `list`.
std::vector<const Command*> all_commands();

// The report name, with EX_ or METHOD_ where a legacy command has the same.
std::string listed_name(const Command& command);
// "IB_USER_VERBS_CMD_MODIFY_QP"
std::string uapi_name(const Command& command);
std::string uapi_name(const char* prefix, const Attribute& attribute);
std::string uapi_name(const DriverModel& driver);
std::string object_name(const Command& method);
const char* form_name(Form form);
const char* family_name(const Command& command);

// These throw std::runtime_error, with suggestions.
const Command& command_named(const std::string& name);
const DriverModel& driver_called(const std::string& name);
// "STATE|AV", "IBV_QP_STATE,0x80"
uint64_t parse_flags(const std::string& text, const Symbols& table);

}  // namespace abi_cli
