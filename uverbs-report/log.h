// One process's XML log, in Valgrind's protocols 4 to 6.
#pragma once

#include <algorithm>
#include <cstdint>
#include <istream>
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

struct Payload {
  uint64_t sent = 0;
  uint64_t received = 0;
  uint64_t fetched = 0;

  // What one process sends another receives, and it must not count twice.
  uint64_t total() const { return std::max(sent, received) + fetched; }
};

// What can be summed over processes. Only uverbscheck writes the optional parts.
struct Totals {
  uint64_t tolerated_leaks = 0;  // shown, but outside --errors-for-leak-kinds
  std::optional<CommandCounts> commands;
  std::optional<Payload> payload;

  void add(const Totals& more);
};

// It covers the programs that the process ran before an exec, too.
struct Log {
  std::string program;
  size_t num_callers = 0;
  std::vector<Error> errors;
  std::vector<Error> unfollowed;  // the tool's warnings
  Totals totals;
  // Valgrind counts errors for this process that another log may describe: its parent's, or its
  // own of another name before an exec.
  bool has_errors_elsewhere = false;
  std::string problem;  // why it cannot vouch for its process; empty if it can
};

Log read_log(std::istream& file);

}  // namespace report
