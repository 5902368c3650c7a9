// The one walker of declared members, for requests and responses alike.
#pragma once

#include "abi-model/walk/context.h"

namespace abi_model {

enum class Pass : uint8_t {
  // Gathers Vars and handles. It comes first, as a condition may depend on a later member.
  Capture,
  Fields,
  Pointers,
  ResponseFields,
};

// Covers all of the scope's bytes: its members, then the surplus as a field called "tail".
void walk_members(Context& context, Pass pass, const Scope& scope, Use surplus);

// How many of the `room` bytes the member takes.
uint64_t member_length(const Context& context, const Scope& parent, const Member& member,
                       uint64_t room);
// The distance from an array's entry to the next.
uint64_t entry_stride(const Context& context, const Scope& entry, const Member& array);

// One field that no declaration describes.
void report_bytes(Context& context, const Scope& parent, const char* name, Range bytes, Use use,
                  const char* ignored_because = nullptr);

}  // namespace abi_model
