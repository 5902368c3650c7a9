#include "abi-model/walk/buffers.h"

#include "abi-model/walk/member_walk.h"
#include "abi-model/walk/scoped_field.h"

namespace abi_model {
namespace {

template <typename Tell>
bool tell_whole(Context& context, const Buffer& buffer, Tell tell) {
  if (buffer.bytes.length == 0) return false;
  const Scope scope = buffer.scope();
  const Scope whole{&scope, buffer.label, scope.address, scope.length};
  return tell(ScopedField(context, whole, Use::Used));
}

void tell_written(Context& context, const Buffer& buffer) {
  if (tell_whole(context, buffer,
                 [&](const Field& all) { return context.observer.written(all); })) {
    walk_members(context, Pass::ResponseFields, buffer.scope(), Use::Unread);
  }
}

uint64_t declared_size(List<Member> members) {
  uint64_t size = 0;
  for (const Member& member : members) size += member.size;
  return size;
}

// Calls `visit` with a buffer for each member that the kernel writes.
template <typename Visit>
void for_each_written_member(Context& context, const Buffer& buffer, Extent extent, Visit visit) {
  if (extent == Extent::MembersIfRoom && buffer.bytes.length < declared_size(buffer.members))
    return;
  Buffer part = buffer;
  for (const Member& member : buffer.members) {
    part.bytes.length = member.size;
    part.members = List<Member>(&member);
    if (member.use != Use::Unread && context.holds(member.condition, buffer.scope())) visit(part);
    part.bytes.address += member.size;
  }
}

// The last member is the array.
uint64_t entries_length(const Context& context, const Buffer& buffer) {
  const Scope scope = buffer.scope();
  const Member& array = buffer.members.end()[-1];
  const uint64_t header = declared_size(buffer.members);
  if (scope.length <= header) return scope.length;
  const uint64_t length = member_length(context, scope, array, scope.length - header);
  return header + length - length % entry_stride(context, scope, array);
}

// The most that the kernel may write.
uint64_t reach(const Context& context, const Buffer& buffer, Extent extent) {
  switch (extent) {
    case Extent::Fitted:
    case Extent::ResponseLength:
      return smaller(buffer.bytes.length, declared_size(buffer.members));
    case Extent::Completions:
      return declared_size(buffer.members) +
             context.get(Var::Count) * buffer.members.end()[-1].layout->size();
    default:
      return buffer.bytes.length;
  }
}

}  // namespace

void capture(Context& context, const Buffer& buffer) {
  walk_members(context, Pass::Capture, buffer.scope(), buffer.surplus);
}

bool offer_input(Context& context, const Buffer& buffer) {
  if (buffer.place != Buffer::Own) return buffer.place == Buffer::InlineWanted;
  return tell_whole(context, buffer,
                    [&](const Field& all) { return context.observer.buffer(all, Direction::In); });
}

void check_input(Context& context, const Buffer& buffer) {
  const Scope scope = buffer.scope();
  if (offer_input(context, buffer)) walk_members(context, Pass::Fields, scope, buffer.surplus);
  walk_members(context, Pass::Pointers, scope, buffer.surplus);
}

void check_unparsed(Context& context, const char* name, Range bytes, Use use, Buffer::Place place) {
  if (offer_input(context, {.prefix = name, .bytes = bytes, .place = place})) {
    report_bytes(context, {}, name, bytes, use);
  }
}

void check_output(Context& context, const Buffer& buffer) {
  tell_whole(context, buffer,
             [&](const Field& all) { return context.observer.buffer(all, Direction::Out); });
}

void check_output(Context& context, Buffer buffer, Extent extent) {
  if (buffer.bytes.length == 0) return;
  if (extent == Extent::Members || extent == Extent::MembersIfRoom) {
    uint64_t end = 0;
    for_each_written_member(context, buffer, extent, [&](const Buffer& part) {
      end = part.bytes.address - buffer.bytes.address + part.bytes.length;
    });
    buffer.bytes.length = end;
  } else {
    buffer.bytes.length = reach(context, buffer, extent);
  }
  check_output(context, buffer);
}

uint64_t report_written(Context& context, Buffer buffer, Extent extent) {
  if (buffer.bytes.length == 0) return 0;
  if (extent == Extent::Members || extent == Extent::MembersIfRoom) {
    for_each_written_member(context, buffer, extent,
                            [&](const Buffer& part) { tell_written(context, part); });
    return buffer.bytes.length;
  }
  uint64_t& length = buffer.bytes.length;
  length = reach(context, buffer, extent);
  if (extent == Extent::ResponseLength) {
    // A length that the driver cannot have given means that it wrote nothing.
    const uint64_t stated = context.value("response_length", buffer.scope());
    length = stated <= length ? stated : 0;
  } else if (extent == Extent::Entries || extent == Extent::Completions) {
    length = entries_length(context, buffer);
  } else if (extent == Extent::EntriesIfRoom) {
    const uint64_t least = declared_size(buffer.members) + buffer.members.end()[-1].layout->size();
    length = length >= least ? entries_length(context, buffer) : 0;
  } else if (extent == Extent::String) {
    length = context.string_length(buffer.bytes);
  }
  tell_written(context, buffer);
  return length;
}

}  // namespace abi_model
