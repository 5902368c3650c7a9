// What cases do to their own process: accesses, mappings, forks and hangs.
#pragma once

#include <unistd.h>

#include "tests/support/cases.h"
#include "tests/support/shadow.h"

namespace datapath {

using namespace support;

// Ends a case that is going to hang, as soon as it has its report. If that is suppressed or
// missing, the case ends after ten seconds, with its log whole.
void exit_once_reported();

// Runs `body` in a forked child, and gives its number of errors. It may crash once it has one.
int errors_in_a_child(const Body& body);

// Accesses that the compiler cannot drop, and that use no value.
void store_to(Bytes bytes, size_t offset = 0);
void load_from(Bytes bytes, size_t offset = 0);

// Anonymous and private, unless the flags say otherwise.
Bytes map_pages(size_t count, void* at = nullptr, int flags = 0, int fd = -1);
inline const size_t kPage = getpagesize();

}  // namespace datapath
