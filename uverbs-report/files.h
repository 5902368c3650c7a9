// Finding logs, and reading and writing whole files.
#pragma once

#include <string>
#include <vector>

namespace report {

struct Input {
  std::string path;
  std::string problem;  // a directory that cannot be read, or holds no log
};

// Each file once. Directories are searched to any depth, passing over other programs' XML.
std::vector<Input> find_logs(const std::vector<std::string>& arguments);

bool is_valgrind_log(const std::string& path);
bool has_content(const std::string& path);

// `path` from `directory`; empty if it lies outside.
std::string relative_path(const std::string& path, const std::string& directory);
std::string absolute_path(const std::string& path);

// These throw. A failed write leaves the old file as it was.
std::string read_file(const std::string& path);
void write_file(const std::string& path, const std::string& text);

}  // namespace report
