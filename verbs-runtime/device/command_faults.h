// SPDX-License-Identifier: GPL-2.0-or-later
// Commands that are to fail, though nothing is wrong with them.
#pragma once

namespace runtime {

class CommandFaults {};

}  // namespace runtime
