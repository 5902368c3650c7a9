// An ABI as plain facts, so that the model's and the headers' can be compared.
#pragma once

#include <cstdint>
#include <map>
#include <string>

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
};

struct Abi {
  std::map<std::string, uint64_t> constants;
  // The model may declare a struct several times, with different verdicts.
  std::multimap<std::string, StructFacts> structs;
};

Abi modelled_abi();

// The directory of RDMA headers in or below `directory`. Throws std::runtime_error, as do these.
std::string find_rdma_headers(const std::string& directory);
// Runs the C compiler on the headers, and reads what it made of them.
Abi compiled_abi(const std::string& rdma_directory);
// The enumerators, and the structs of files in an rdma/ directory, from a binary's DWARF.
Abi read_debug_info(const std::string& binary);

}  // namespace abi_cli
