// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "verbs-runtime/uverbs/commands.h"

namespace runtime {

// Takes it for the command under way. Refuses an opcode that is malformed or not implemented.
const Command& find_command(Context& context, uint32_t opcode);

void run_write(Context& context, Caller& caller, uint64_t buffer, uint64_t count);

}  // namespace runtime
