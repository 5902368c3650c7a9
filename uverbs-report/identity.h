// What stays the same of an error when code moves or is rebuilt. Baselines of version 1 and SARIF's
// fingerprints hold these, so the way they are derived is fixed.
#pragma once

#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "uverbs-report/log.h"

namespace report {

struct Identity {
  std::string kind;
  std::string message;             // without addresses, sizes of leaks, or handles
  std::vector<std::string> where;  // "function (file)", innermost first

  bool operator<(const Identity& other) const {
    return std::tie(kind, message, where) < std::tie(other.kind, other.message, other.where);
  }
};

// The frames that place an error. A leak needs callers: the first is often an allocation wrapper.
Stack leading_frames(const Error& error, Stack own_frames);
Identity identity_of(const Error& error, const Stack& frames);

// Tells apart the places that share an identity: their line numbers.
std::string site_of(const Frame& frame);
std::string site_of(const Stack& frames);

// Without symbol versions, and without the suffixes of the compiler's specialised copies.
std::string_view stable_function(std::string_view function);
// The name of the source file, or else of the object without its version.
std::string_view stable_file(const Frame& frame);

}  // namespace report
