// Valgrind's own count of errors, which --error-exitcode goes by.
#pragma once

#include "vg-uverbs/base/valgrind_api.h"

namespace uverbscheck {

struct ErrorCount {
  // In this program, since the process began.
  UInt own;
  // The parent's, at the fork.
  UInt inherited;
  // In the programs that this process ran before an exec.
  UInt before_exec;
};

ErrorCount error_count();
void note_errors_as_inherited();
void note_errors_before_exec(UInt count);
// At exit, so that the program's own requests for the count see nothing of it.
void let_errors_before_exec_count();

}  // namespace uverbscheck
