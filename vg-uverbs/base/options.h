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
  Bool leaks = False;
  Bool history = False;
  Bool suppressions = True;
};

extern Options clo;

void register_options();

}  // namespace uverbscheck
