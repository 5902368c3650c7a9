// An ABI as plain facts, so that the model's and the headers' can be compared.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace abi_cli {

struct Placement {
  uint64_t offset = 0;
  uint64_t size = 0;
  bool operator==(const Placement&) const = default;
};

struct StructFacts {
  uint64_t size = 0;
  // Types without a tag are flattened into their parent: "wr.rdma.rkey".
  std::map<std::string, Placement> members;
  // In the model only: the members by the names that they had before, and those that have `since`.
  std::map<std::string, std::string> renamed = {};
  std::set<std::string> dated = {};
};

struct Abi {
  std::map<std::string, uint64_t> constants;
  // The model may declare a struct several times, with different verdicts.
  std::multimap<std::string, StructFacts> structs;

  // In the headers only: the tag of each constant's enum, if it has one.
  std::map<std::string, std::string> enums;
  // In the model only: the constants that the headers should have, since they number its
  // declarations. And the constants of which some declaration has no `since`.
  std::set<std::string> numbering, undated;
};

Abi modelled_abi();

// The directory of RDMA headers in or below `directory`. Throws std::runtime_error, as do these.
std::string find_rdma_headers(const std::string& directory);
// Those that the model describes, whether or not a given kernel has them.
std::vector<std::string> modelled_headers();
// Runs the C compiler on the headers, and reads what it made of them.
Abi compiled_abi(const std::string& rdma_directory);
// The enumerators, and the structs of files in an rdma/ directory, from a binary's DWARF.
Abi read_debug_info(const std::string& binary);

}  // namespace abi_cli
