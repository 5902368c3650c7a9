// Paths, and reading and writing whole files.
#pragma once

#include <string>

namespace report {

bool has_content(const std::string& path);

// `path` from `directory`; empty if it lies outside.
std::string relative_path(const std::string& path, const std::string& directory);
std::string absolute_path(const std::string& path);

// These throw. A failed write leaves the old file as it was.
std::string read_file(const std::string& path);
void write_file(const std::string& path, const std::string& text);

}  // namespace report
