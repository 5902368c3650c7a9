// A buffer that crosses over, from the observer's first sight of it to its fields.
#pragma once

#include "abi-model/walk/context.h"

namespace abi_model {

struct Buffer {
  // An inline attribute lies in the attribute array, about which the observer has been asked.
  enum Place : uint8_t { Own, InlineWanted, InlineDeclined };

  const Scope* parent = nullptr;
  const char* prefix = "";  // of its fields' names
  const char* label = "";   // after the prefix, names the buffer as a whole
  Range bytes = {};
  List<Member> members = {};
  Use surplus = Use::Unread;
  Place place = Own;

  Scope scope() const { return {parent, prefix, bytes.address, bytes.length, members}; }
};

// Gathers Vars, and reports handles.
void capture(Context& context, const Buffer& buffer);
// Says whether the observer wants the fields.
bool offer_input(Context& context, const Buffer& buffer);
// Offers the buffer, reports its fields and follows its pointers.
void check_input(Context& context, const Buffer& buffer);
// Input of which the model knows only the extent.
void check_unparsed(Context& context, const char* name, Range bytes, Use use,
                    Buffer::Place place = Buffer::Own);

// Before the call: the buffer must be addressable.
void check_output(Context& context, const Buffer& buffer);
// The same, for as much of the buffer as `extent` lets the kernel write.
void check_output(Context& context, Buffer buffer, Extent extent);
// After the call: reports what the kernel wrote, and gives a length that covers it.
uint64_t report_written(Context& context, Buffer buffer, Extent extent);

}  // namespace abi_model
