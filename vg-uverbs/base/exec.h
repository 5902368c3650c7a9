// Keeps a process's findings across an exec. The Valgrind that runs the next program starts the
// log files again, so it is handed what they held.
#pragma once

#include "vg-uverbs/base/valgrind_api.h"

namespace uverbscheck {

// True for the private option by which that is done.
bool take_exec_option(const HChar* option);

// Puts back what was handed over. `sum_up` is called before this program's own exec.
void start_following_exec(void (*sum_up)());
// A forked child has logs of its own.
void forget_earlier_programs();

}  // namespace uverbscheck
