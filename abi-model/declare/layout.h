// Structs as data. Members follow one another with no gaps, so padding is declared like the rest.
#pragma once

#include "abi-model/declare/condition.h"
#include "abi-model/walker.h"

namespace abi_model {

// What the kernel does with a member whose condition holds.
enum class Use : uint8_t {
  Used,
  Zero,             // checked for zero
  Cookie,           // stored and echoed
  Unread,           // in a response: not written
  ResponseAddress,  // used by write(), and superseded by INVOKE_WRITE's CORE_OUT
  Undecoded,
};

enum class Shape : uint8_t {
  Leaf,
  Struct,
  Union,  // the first alternative whose condition holds applies
  Array,
  InPointer,
  OutPointer,
};

enum class Role : uint8_t {
  None,
  Handle,
  Subject,  // a handle whose facts conditions may test, and which the command may change
  Destroys,
  Creates,
};

enum class Format : uint8_t { Decimal, Signed, Hex, Bytes, BigEndian, Ipv4 };

// Whether a library's code branches on a member, or computes an address from it.
enum class Branching : uint8_t {
  Possible,
  Never,
  NotOnMlx4,
  EvenIfUnused,
  InHeader,  // the inline function does, in the program's own code and before the call
};

// A number of bytes that depends on the request.
struct Amount {
  enum Rule : uint8_t { Fixed, Rest, Product, Plus, PowerOfTwo, HalfBeyond };
  Rule rule = Fixed;
  uint32_t constant = 0;
  Operand operand = {};
  Operand factor = {};
};

constexpr Amount kRest{Amount::Rest};
constexpr Amount times(Operand count, uint32_t size) {
  return {Amount::Product, size, count};
}
constexpr Amount times(Operand count, Operand size) {
  return {Amount::Product, 1, count, size};
}
constexpr Amount plus(Operand length, uint32_t more) {
  return {Amount::Plus, more, length};
}
constexpr Amount two_to_the(Operand exponent, uint32_t size) {
  return {Amount::PowerOfTwo, size, exponent};
}
constexpr Amount half_beyond(Operand length, uint32_t header) {
  return {Amount::HalfBeyond, header, length};
}

// Where a few drivers treat one of the core's members otherwise. Apart from its condition, so that
// the reasons given for all other drivers do not speak of them. An empty one does not apply.
struct Exceptions {
  Condition only_if = {};
  Condition also_if = {};  // the member is then used, but sets no Var
};

struct Layout;

struct Member {
  const char* name = "";  // the kernel's; an empty one adds nothing to a field's path
  uint32_t size = 0;      // as the uapi header declares it
  Shape shape = Shape::Leaf;
  Use use = Use::Used;
  Use surplus = Use::Unread;  // bytes beyond a struct
  Role role = Role::None;
  ObjectKind kind = ObjectKind::Pd;
  Var var = Var::None;
  Format format = Format::Decimal;
  bool tracked = false;         // it or something in it matters even when no field is wanted
  bool target_tracked = false;  // the same, for what a pointer leads to
  bool hidden = false;
  bool all_or_nothing = false;
  bool ends_array = false;
  bool is_appended = false;  // older kernels' struct ends before it
  bool is_string = false;    // it, or a pointer's target, ends with a zero
  Branching branching = Branching::Possible;
  Amount extent;  // overrides `size`; for a pointer, the length of its target
  const Layout* layout = nullptr;
  const Symbols* symbols = nullptr;
  const Exceptions* exceptions = nullptr;
  const char* source = nullptr;   // the kernel function, where it is not the command's handler
  const char* release = nullptr;  // see since()
  const char* former = nullptr;   // see formerly()
  const char* fields = nullptr;   // see sent_as()
  Operand limit;                  // how many bytes or entries are used
  Operand stride;
  Condition condition;

  template <typename T>
  constexpr Member with(T Member::*property, T value) const {
    Member changed = *this;
    changed.*property = value;
    return changed;
  }

  constexpr Member when(const Condition& holds) const {
    return with(&Member::condition, condition && holds);
  }
  constexpr Member except(const Exceptions& where) const {
    return with(&Member::exceptions, &where);
  }
  constexpr Member in(const char* function) const { return with(&Member::source, function); }
  // The first release of Linux that has it, if that is later than 6.12. It decides no verdict,
  // since distributions backport.
  constexpr Member since(const char* linux_release) const {
    return with(&Member::release, linux_release);
  }
  // The same for a member by which its struct grew. A driver's response is sure to reach only as
  // far as the first of these.
  constexpr Member appended_in(const char* linux_release) const {
    return since(linux_release).with(&Member::is_appended, true);
  }

  // Its name in older headers, unless it was padding there.
  constexpr Member formerly(const char* old_name) const { return with(&Member::former, old_name); }

  constexpr Member zero() const { return with(&Member::use, Use::Zero); }
  constexpr Member cookie() const { return with(&Member::use, Use::Cookie); }
  constexpr Member unread() const { return with(&Member::use, Use::Unread); }
  constexpr Member unwritten() const { return unread(); }
  constexpr Member undecoded() const { return with(&Member::use, Use::Undecoded); }
  constexpr Member then_zeros() const { return with(&Member::surplus, Use::Zero); }
  constexpr Member up_to(Operand count) const { return with(&Member::limit, count); }
  // Copied with strscpy: up to its zero, and never its last byte.
  constexpr Member string() const { return with(&Member::is_string, true); }
  constexpr Member sized(Amount bytes) const { return with(&Member::extent, bytes); }
  constexpr Member every(Operand bytes) const { return with(&Member::stride, bytes); }
  // Ignored unless all of it is there.
  constexpr Member whole() const { return with(&Member::all_or_nothing, true); }
  // The kernel reads no entry after one in which this member is used.
  constexpr Member last() const { return with(&Member::ends_array, true); }

  // For a library's member: the last parts of the names of the fields that commands make of it,
  // with spaces between, if that is not just its own name. For a struct or a pointer: a part that
  // the names of all its members' fields have.
  constexpr Member sent_as(const char* names) const { return with(&Member::fields, names); }
  constexpr Member tested(Branching how) const { return with(&Member::branching, how); }
  constexpr Member copied() const { return tested(Branching::Never); }

  constexpr Member shown(Format how) const { return with(&Member::format, how); }
  constexpr Member hex() const { return shown(Format::Hex); }
  constexpr Member named(const Symbols& table) const { return with(&Member::symbols, &table); }

  constexpr Member as(Var variable) const {
    return with(&Member::var, variable).with(&Member::tracked, variable != Var::None || tracked);
  }
  constexpr Member plays(Role part, ObjectKind object) const {
    return with(&Member::role, part).with(&Member::kind, object).with(&Member::tracked, true);
  }
  constexpr Member handle(ObjectKind object) const { return plays(Role::Handle, object); }
  constexpr Member subject(ObjectKind object) const { return plays(Role::Subject, object); }
  constexpr Member destroys(ObjectKind object) const { return plays(Role::Destroys, object); }
  constexpr Member creates(ObjectKind object) const { return plays(Role::Creates, object); }
};

struct Layout {
  const char* uapi = nullptr;  // the struct's tag in the uapi headers, if it has one
  std::initializer_list<Member> members = {};
  const char* since = nullptr;  // as Member::since(), for a struct that is new as a whole

  constexpr uint32_t size() const {
    uint32_t total = 0;
    for (const Member& member : members) total += member.size;
    return total;
  }
  constexpr bool empty() const { return members.size() == 0; }
};

constexpr Member scalar(const char* name, uint32_t size) {
  Member member;
  member.name = name;
  member.size = size;
  member.hidden = name[0] == '\0';
  return member;
}
constexpr Member u8(const char* name) {
  return scalar(name, 1);
}
constexpr Member u16(const char* name) {
  return scalar(name, 2);
}
constexpr Member u32(const char* name) {
  return scalar(name, 4);
}
constexpr Member u64(const char* name) {
  return scalar(name, 8);
}
constexpr Member s32(const char* name) {
  return u32(name).shown(Format::Signed);
}
constexpr Member be16(const char* name) {
  return u16(name).shown(Format::BigEndian);
}
constexpr Member be32(const char* name) {
  return u32(name).shown(Format::BigEndian);
}
constexpr Member bytes(const char* name, uint32_t size) {
  return scalar(name, size).shown(Format::Bytes);
}
// All the bytes that remain.
constexpr Member opaque(const char* name) {
  return bytes(name, 0).sized(kRest);
}

constexpr Member compound(Shape shape, const char* name, const Layout& layout, uint32_t size) {
  Member member = bytes(name, size);
  member.shape = shape;
  member.layout = &layout;
  for (const Member& inner : layout.members) member.tracked |= inner.tracked;
  return member;
}
constexpr Member nested(const char* name, const Layout& layout) {
  return compound(Shape::Struct, name, layout, layout.size());
}
// A legacy struct inside its extended form: both forms report the same names.
constexpr Member base(const Layout& layout) {
  return nested("base", layout).with(&Member::hidden, true);
}
// An alternative's condition may name the alternative's own members.
constexpr Member one_of(const char* name, uint32_t size, const Layout& alternatives) {
  return compound(Shape::Union, name, alternatives, size);
}
constexpr Member array(const char* name, const Layout& entry, Amount length) {
  return compound(Shape::Array, name, entry, 0).sized(length);
}
constexpr Member array(const char* name, const Layout& entry, uint32_t count) {
  return compound(Shape::Array, name, entry, count * entry.size());
}
constexpr Member pointer_in(const char* name, const Layout& target, Amount length) {
  const Member pointer = compound(Shape::InPointer, name, target, 8).sized(length).hex();
  return pointer.with(&Member::target_tracked, pointer.tracked).with(&Member::tracked, true);
}
constexpr Member pointer_out(const char* name, const Layout& target) {
  return compound(Shape::OutPointer, name, target, 8).hex().with(&Member::tracked, true);
}

constexpr Member response_address() {
  return u64("response").hex().with(&Member::use, Use::ResponseAddress);
}
constexpr Member user_handle() {
  return u64("user_handle").hex().cookie().as(Var::UserHandle);
}

}  // namespace abi_model
