// The tool's command line options.
#pragma once

namespace uverbscheck {

struct Options {
  bool check_ignored = false;
  bool trace = false;
  bool payload = true;
  bool remote_writes = true;
  bool leaks = false;
  bool history = false;
  bool suppressions = true;
};

extern Options clo;

void register_options();

}  // namespace uverbscheck
