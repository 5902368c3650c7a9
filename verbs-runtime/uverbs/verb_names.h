// SPDX-License-Identifier: GPL-2.0-or-later
// What libibverbs calls the ABI's commands, methods and objects.
#pragma once

#include <cstdint>

namespace runtime {

const char* verb_of_command(uint32_t opcode);
const char* verb_of_method(uint16_t object, uint16_t method);
const char* name_of_object(uint16_t type);

}  // namespace runtime
