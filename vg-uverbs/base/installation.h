// The files around the tool.
#pragma once

namespace uverbscheck {

// The tool holds Valgrind's core but loads the installed Valgrind's preload, and the two must
// match.
void exit_unless_valgrind_matches();

// As --uverbs-suppressions says.
void add_own_suppressions();

}  // namespace uverbscheck
