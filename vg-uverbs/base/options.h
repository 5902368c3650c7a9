// The tool's command line options.
#pragma once

#include "vg-uverbs/base/valgrind_api.h"

namespace uverbscheck {

// Of Valgrind's Bool, because newer versions' option macros take a pointer to one.
struct Options {
  Bool check_ignored = False;
  Bool trace = False;
  Bool payload = True;
  enum { Auto, Yes, No } remote_writes = Auto;
  enum class InFlight { No, Yes, Strict } in_flight = InFlight::Yes;
  Bool misuse = True;
  enum class Explain { No, Yes, Error } explain = Explain::No;
  Bool leaks = False;
  Bool history = False;
  enum class Suppressions { None, Default, All } suppressions = Suppressions::Default;
  bool has_num_callers = false;
};

extern Options clo;

// Those from .valgrindrc and VALGRIND_OPTS are among them.
HChar*& valgrind_argument(Word index);

void register_options();

}  // namespace uverbscheck
