// Reports the bytes of a command that Memcheck objects to, by the name of their field.
#pragma once

#include "vg-uverbs/commands/command_call.h"

namespace uverbscheck {

// Reports what is unaddressable. True if the buffer's fields need checking one by one.
bool check_buffer(const CommandCall& call, const abi_model::Field& bytes,
                  abi_model::Direction direction);
void check_field(const CommandCall& call, const abi_model::Field& field);

}  // namespace uverbscheck
