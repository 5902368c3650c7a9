// A finding is an error at one place in the user's code, however many processes met it.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "uverbs-report/log.h"
#include "uverbs-report/own_code.h"

namespace report {

// What stays the same when code moves or is rebuilt. Baselines hold these, so a change in how
// they are derived needs a new baseline version.
struct Identity {
  std::string kind;
  std::string message;             // without addresses, sizes of leaks, or handles
  std::vector<std::string> where;  // "function (file)", innermost first

  bool operator<(const Identity& other) const {
    return std::tie(kind, message, where) < std::tie(other.kind, other.message, other.where);
  }
};

struct Finding {
  Identity identity;
  std::string site;  // tells apart the places that share an identity: their line numbers
  Error example;
  Frame frame;  // the first in the user's own code

  std::string group;  // "uverbs(MODIFY_QP)", or the kind if the error is about no call
  std::string title;  // "dest.static_rate points to uninitialised byte(s)"

  uint64_t occurrences = 0;
  std::vector<std::string> logs;
  uint64_t accepted_places = 0;  // by the baseline, for this identity
  bool in_baseline = false;
};

Finding finding_of(const Error& error, const OwnCode& own_code);

// "connect_qp (/src/connect.c:42)"
std::string describe(const Frame& frame);
// The error with all its stacks, as Valgrind would print it.
std::string describe(const Error& error);
// "8 times in 4 logs, first in rank0.xml"
std::string describe_spread(const Finding& finding);

}  // namespace report
