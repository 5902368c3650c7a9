// Small operations on text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace report {

// Valid UTF-8 that no terminal or XML parser acts on: other bytes become "\xNN".
// The characters in `keep` stay as they are.
std::string printable(std::string_view bytes, std::string_view keep = "");

std::string_view trimmed(std::string_view text);
std::string_view before(std::string_view text, std::string_view marker);  // all, if it is absent
std::string_view base_name(std::string_view path);
bool contains(std::string_view text, std::string_view part);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
std::string lower_case(std::string_view text);

// "1 log", "2 logs"
std::string counted(uint64_t count, std::string_view noun);

}  // namespace report
