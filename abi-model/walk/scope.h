// Where a walk stands: a chain from the current member out to its buffer. Names in conditions are
// looked up along it, and a field's path is read off it.
#pragma once

#include "abi-model/declare/command.h"

namespace abi_model {

// A function's arguments each take a word, whatever their size.
enum class Spacing : uint8_t { Packed, Overlaid, Words };

constexpr uint64_t step_over(const Member& member, Spacing spacing) {
  if (spacing == Spacing::Packed) return member.size;
  return spacing == Spacing::Words ? sizeof(Address) : 0;
}

struct Scope {
  const Scope* parent = nullptr;
  const char* name = "";
  Address address = 0;
  uint64_t length = 0;
  List<Member> members = {};
  const Condition* condition = nullptr;
  bool is_alternative = false;
  Spacing spacing = Spacing::Packed;
  int64_t index = -1;
  // The outermost scope that the kernel ignores, if any, and why, unless its condition says.
  const Scope* ignored = nullptr;
  const char* ignored_because = nullptr;

  // An alternative's condition sees the alternative's members.
  const Scope& condition_scope() const { return is_alternative ? *this : *parent; }
};

struct Resolved {
  const Member* member = nullptr;  // null if there is none of that name
  const Scope* scope = nullptr;
  uint64_t offset = 0;
};

Resolved resolve(const Scope& scope, const char* name);

// Writes "dest.dgid", and says whether there was anything to write.
bool write_path(Text& out, const Scope& scope);

bool term_holds(const Term& term, uint64_t value, bool given);
// Says that the term holds or that it does not: "attr_mask has IBV_QP_AV", "dest.is_global is 0".
void write_term(Text& out, const Term& term, bool holds, const Scope& scope);

}  // namespace abi_model
