// SPDX-License-Identifier: GPL-2.0-or-later
// Memory that the kernel would pin for the device.
#pragma once

#include "verbs-runtime/base/memory.h"

namespace runtime {

// Refuses as the kernel does when it cannot pin these pages. `what` names them, and `writer` what
// needs them to be writable, if anything does.
void require_pinnable(Memory& memory, uint64_t address, uint64_t length, const char* what,
                      const char* writer = nullptr);

}  // namespace runtime
