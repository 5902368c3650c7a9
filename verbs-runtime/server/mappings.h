// SPDX-License-Identifier: GPL-2.0-or-later
// What a process has mapped, by its file /proc/PID/maps.
#pragma once

#include <cstdint>

#include "verbs-runtime/base/fd.h"

namespace runtime {

// Before Linux 6.11 the file can only be read from its start. So an earlier reading may stand in,
// if it grants the access and the process has as many pages, and as many writable ones, as then.
enum class Reuse { kLongReadings, kAnyReading };

// The end of the mappings that grant the access from `address` on, followed no further than is
// needed to pass `end`. It is `address` itself if there are none.
uint64_t end_of_access(const Fd& maps, pid_t thread, uint64_t address, uint64_t end, bool writable,
                       Reuse reuse);

}  // namespace runtime
