// SPDX-License-Identifier: GPL-2.0-or-later
// Commands that are to fail, though nothing is wrong with them.
#pragma once

#include <deque>

#include "verbs-runtime/base/error.h"

namespace runtime {

// A verb's extended form counts as the verb: this drops an "_ex".
std::string_view plain_verb(std::string_view verb);

struct CommandFault {
  std::string verb;
  uint64_t call = 1;   // counted from when the fault is added, over all clients
  bool lasts = false;  // later calls fail too
  int error = 0;
};

class CommandFaults {
 public:
  void add(const CommandFault& fault) { pending_.push_back({fault}); }
  void remove(std::string_view verb);
  void clear() { pending_.clear(); }

  // Counts a call of the verb, and returns what it is to fail with, if anything.
  std::optional<Refusal> count(std::string_view verb);
  bool would_fail(std::string_view verb) const;

  // True once for each process. Only the latest ones are remembered.
  bool is_first_probe_of(uint32_t process);

 private:
  struct Pending {
    CommandFault fault;
    uint64_t calls = 0;
  };

  std::vector<Pending> pending_;
  std::deque<uint32_t> probers_;
};

}  // namespace runtime
