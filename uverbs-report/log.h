// One process's XML log, in Valgrind's protocols 4 to 6.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace report {

// Any member may be empty or zero.
struct Frame {
  uint64_t address = 0;
  std::string object;
  std::string function;
  std::string source;  // with its directory, if known
  uint64_t line = 0;
};

using Stack = std::vector<Frame>;

// "The kernel uses this field because ...", or "Address ... alloc'd" with its stack.
struct Detail {
  std::string text;
  Stack stack;
};

struct Error {
  std::string kind;  // "SyscallParam"
  std::string message;
  Stack stack;
  std::vector<Detail> details;
  uint64_t count = 1;

  bool is_leak() const { return kind.starts_with("Leak_"); }
};

struct CommandCounts {
  uint64_t decoded = 0;
  uint64_t undecoded = 0;
  uint64_t unknown_attributes = 0;
};

struct Log {
  std::vector<Error> errors;
  uint64_t tolerated_leaks = 0;           // shown, but outside --errors-for-leak-kinds
  std::optional<CommandCounts> commands;  // only uverbscheck writes these
  std::string problem;                    // why it cannot vouch for its process; empty if it can
};

Log read_log(const std::string& path);

}  // namespace report
