#include "abi-model/walk/member_walk.h"

#include "abi-model/walk/buffers.h"
#include "abi-model/walk/objects.h"
#include "abi-model/walk/scoped_field.h"

namespace abi_model {
namespace {

// KMALLOC_MAX_SIZE: the kernel refuses a longer target without reading it. It follows one pointer
// at most, so the bound holds for a call's targets together, however many the request lists.
constexpr uint64_t kMostTargetBytes = 4 << 20;

Scope inside(const Scope& parent, const char* name, Range bytes) {
  return {.parent = &parent,
          .name = name,
          .address = bytes.address,
          .length = bytes.length,
          .index = parent.index,
          .ignored = parent.ignored};
}

void ignore(Scope& scope, const char* because) {
  if (scope.ignored != nullptr) return;
  scope.ignored = &scope;
  scope.ignored_because = because;
}

class MemberWalk {
 public:
  MemberWalk(Context& context, Pass pass) : context_(context), pass_(pass) {}

  void members(const Scope& scope, Use surplus) {
    uint64_t offset = 0;
    for (const Member& member : scope.members) {
      if (offset == scope.length) return;
      const uint64_t length = member_length(context_, scope, member, scope.length - offset);
      if (length != 0 && concerns_pass(member)) {
        Scope inner = open(scope, member, {scope.address + offset, length});
        if (!applies(member, scope, inner)) ignore(inner, nullptr);
        if (member.all_or_nothing && length < member.size) ignore(inner, "it is cut short");
        visit(inner, member);
      }
      offset += length;
    }
    leftover(scope, offset, "tail", surplus, nullptr);
  }

  // The scope's bytes from `offset` on.
  void leftover(const Scope& scope, uint64_t offset, const char* name, Use use,
                const char* ignored_because) {
    if (pass_ != Pass::Fields || offset >= scope.length) return;
    Scope rest = inside(scope, name, {scope.address + offset, scope.length - offset});
    if (ignored_because != nullptr) ignore(rest, ignored_because);
    context_.observer.field(ScopedField(context_, rest, use));
  }

 private:
  bool wants_fields() const { return pass_ == Pass::Fields || pass_ == Pass::ResponseFields; }

  bool concerns_pass(const Member& member) const {
    if (pass_ == Pass::Pointers && member.shape == Shape::Leaf && !member.ends_array) return false;
    return member.tracked || wants_fields();
  }

  // Leaves in `inner` the condition that decides.
  bool applies(const Member& member, const Scope& parent, Scope& inner) const {
    const bool holds = context_.holds(member.condition, parent);
    if (member.exceptions == nullptr) return holds;
    const Condition& other = holds ? member.exceptions->only_if : member.exceptions->also_if;
    if (other.count == 0 || (!holds && pass_ == Pass::Capture)) return holds;
    if (context_.holds(other, parent) == holds) return holds;
    inner.condition = &other;
    return !holds;
  }

  static Scope open(const Scope& parent, const Member& member, Range bytes) {
    Scope scope = inside(parent, member.hidden ? "" : member.name, bytes);
    scope.condition = &member.condition;
    if (member.shape == Shape::Struct) scope.members = member.layout->members;
    return scope;
  }

  void visit(const Scope& scope, const Member& member) {
    if (scope.ignored != nullptr && pass_ != Pass::Fields) return;
    if (member.ends_array && scope.ignored == nullptr) array_ended_ = true;
    if (member.shape == Shape::Struct) {
      if (pass_ == Pass::Capture && member.var != Var::None) capture(scope, member);
      members(scope, member.surplus);
    } else if (member.shape == Shape::Union) {
      alternatives(scope, member);
    } else if (member.shape == Shape::Array) {
      entries(scope, member);
    } else if (pass_ == Pass::Capture) {
      capture(scope, member);
    } else if (pass_ == Pass::Pointers) {
      follow(scope, member);
    } else {
      leaf(scope, member);
    }
  }

  void alternatives(const Scope& scope, const Member& overlay) {
    for (const Member& member : overlay.layout->members) {
      const uint64_t length = member_length(context_, scope, member, scope.length);
      Scope inner = open(scope, member, {scope.address, length});
      inner.is_alternative = true;
      if (!context_.holds(member.condition, inner)) continue;
      visit(inner, member);
      leftover(scope, length, "tail", Use::Unread, nullptr);
      return;
    }
    const char* name = overlay.hidden ? overlay.layout->members.begin()->name : "";
    leftover(scope, 0, name, Use::Used, "none of the union's members applies");
  }

  void entries(const Scope& scope, const Member& array) {
    const uint64_t count = array.limit.empty() ? UINT64_MAX : context_.value(array.limit, scope);
    uint64_t offset = 0;
    for (uint64_t i = 0; i < count && offset < scope.length && !array_ended_; ++i) {
      Scope entry = inside(scope, "", {scope.address + offset, scope.length - offset});
      entry.members = array.layout->members;
      entry.index = static_cast<int64_t>(i);
      entry.length = smaller(entry.length, entry_stride(context_, entry, array));
      uint8_t first = 0;
      if (!context_.host.read(entry.address, &first, 1)) {
        leftover(scope, offset, "", Use::Used, nullptr);
        return;
      }
      members(entry, Use::Unread);
      offset += entry.length;
    }
    array_ended_ = false;
    leftover(scope, offset, "", Use::Used, "it lies beyond the entries in use");
  }

  void leaf(const Scope& scope, const Member& member) {
    Scope used = scope;
    if (scope.ignored == &scope) used.ignored = &used;
    if (!member.limit.empty() && scope.ignored == nullptr) {
      used.length = smaller(scope.length, context_.value(member.limit, scope));
    } else if (member.is_string && scope.ignored == nullptr) {
      used.length = context_.string_length({scope.address, scope.length - 1});
    }
    if (used.length != 0) {
      const ScopedField field(context_, used, member.use, &member);
      if (pass_ == Pass::Fields) {
        context_.observer.field(field);
      } else {
        context_.observer.response_field(field);
      }
    }
    leftover(
        scope, used.length, "", Use::Used,
        member.is_string ? "it lies beyond the string's end" : "it lies beyond the length given");
  }

  void capture(const Scope& scope, const Member& member) {
    uint64_t value = 0;
    if (!context_.host.read(scope.address, &value, smaller(scope.length, sizeof value))) return;
    if (member.var == Var::SgeTotal) {
      context_.set(member.var, context_.get(member.var) + value);
    } else if (member.var == Var::CqSize && value == 0) {
      // mana answers 0, and makes the CQ as large as it was asked to.
    } else if (member.var != Var::None) {
      context_.set(member.var, value);
    }
    if (member.role != Role::None) note_object(context_, scope, member, value);
  }

  void follow(const Scope& scope, const Member& pointer) {
    const bool is_pointer = pointer.shape == Shape::InPointer || pointer.shape == Shape::OutPointer;
    Address target = 0;
    if (!is_pointer || scope.length != sizeof target ||
        !context_.host.read(scope.address, &target, sizeof target)) {
      return;
    }
    const uint64_t length = context_.amount(pointer.extent, scope, pointer.layout->size(), 0);
    if (length > kMostTargetBytes - context_.target_bytes) return;
    context_.target_bytes += length;
    const Buffer buffer{
        .parent = &scope, .bytes = {target, length}, .members = pointer.layout->members};
    if (pointer.shape == Shape::InPointer) {
      check_input(context_, buffer);
    } else {
      check_output(context_, buffer);
      context_.state.nested_response = buffer.bytes;
      context_.state.nested_pointer = &pointer;
    }
  }

  Context& context_;
  Pass pass_;
  bool array_ended_ = false;
};

}  // namespace

uint64_t member_length(const Context& context, const Scope& parent, const Member& member,
                       uint64_t room) {
  const bool fixed = member.extent.rule == Amount::Fixed || member.shape == Shape::InPointer;
  return smaller(room,
                 fixed ? member.size : context.amount(member.extent, parent, member.size, room));
}

uint64_t entry_stride(const Context& context, const Scope& entry, const Member& array) {
  if (array.stride.empty()) return array.layout->size();
  // An entry that gives its own size reaches at least to the end of that member.
  const Resolved own = array.stride.member ? resolve(entry, array.stride.member) : Resolved{};
  const uint64_t least = own.scope == &entry ? own.offset + own.member->size : 1;
  const uint64_t stride = context.value(array.stride, entry);
  return stride > least ? stride : least;
}

void walk_members(Context& context, Pass pass, const Scope& scope, Use surplus) {
  MemberWalk(context, pass).members(scope, surplus);
}

void report_bytes(Context& context, const Scope& parent, const char* name, Range bytes, Use use,
                  const char* ignored_because) {
  MemberWalk(context, Pass::Fields)
      .leftover(inside(parent, "", bytes), 0, name, use, ignored_because);
}

}  // namespace abi_model
