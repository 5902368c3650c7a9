// Holds the model against a kernel's uapi headers.
#pragma once

#include <string>
#include <vector>

namespace abi_cli {

struct Finding {
  std::string kind;  // "new opcode", "changed member"
  std::string name;
  std::string detail;
};

struct Audit {
  std::string directory;
  size_t constants = 0, structs = 0, members = 0;  // compared
  std::vector<Finding> findings;
  std::vector<std::string> absent;  // in the model only, as expected of older headers
  // Those of them that have no `since`: none, for the headers of Linux 6.12.
  std::vector<std::string> undated;
};

// Throws std::runtime_error if the headers cannot be found or compiled.
Audit audit_headers(const std::string& directory);

}  // namespace abi_cli
