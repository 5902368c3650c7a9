// SPDX-License-Identifier: GPL-2.0-or-later
// What --inject and --memlock need of each command, whichever way it came.
#pragma once

#include "verbs-runtime/uverbs/call.h"

namespace runtime {

// Once the command's framing has been checked, and before it runs.
void admit(const Call& call);

}  // namespace runtime
