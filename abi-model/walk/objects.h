// What a command does to objects: which it uses, makes, changes and destroys.
#pragma once

#include "abi-model/walk/context.h"

namespace abi_model {

// A member with a role has this value.
void note_object(Context& context, const Scope& scope, const Member& member, uint64_t value);

// The command succeeded, and its response has been captured.
void report_object_changes(Context& context);

}  // namespace abi_model
