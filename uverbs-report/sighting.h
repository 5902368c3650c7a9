// A sighting is an error together with the way by which the user's code came to it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "uverbs-report/identity.h"
#include "uverbs-report/own_code.h"
#include "uverbs-report/place.h"
#include "uverbs-report/statements.h"

namespace report {

// What a baseline's entry describes.
struct Signature {
  std::string kind;
  std::string message;
  std::string address;        // "freed" or "outside" a heap block, if the error says
  std::vector<Place> places;  // innermost first

  // All of it but the line numbers.
  std::string key() const;
};

// An error of Memcheck's that a report stands for, and that an older baseline may hold.
struct Replaced {
  std::string kind;
  std::string message;

  bool operator==(const Replaced&) const = default;
};

struct Sighting {
  Error example;
  Stack frames;  // one for each of the signature's places
  Signature signature;
  std::vector<Replaced> replaced;

  // For baselines of version 1, which were written from stacks cut at --num-callers.
  Identity identity, identity_when_cut;
  std::string site;

  bool in_baseline = false;
  uint64_t exceeded_places = 0;  // of the entry that describes it, if there are more now
};

struct SightingContext {
  const OwnCode& own_code;
  Statements& statements;
  std::filesystem::file_time_type log_written;
  size_t num_callers;
};

Sighting sighting_of(const Error& error, const SightingContext& context);

}  // namespace report
