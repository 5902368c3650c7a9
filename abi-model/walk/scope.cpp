#include "abi-model/walk/scope.h"

namespace abi_model {
namespace {

// What follows `prefix` in `name`, or null.
const char* after(const char* name, const char* prefix) {
  for (; *prefix != '\0'; ++name, ++prefix) {
    if (*name != *prefix) return nullptr;
  }
  return name;
}

const Member* find_member(List<Member> members, Spacing spacing, const char* name,
                          uint64_t& offset) {
  uint64_t at = offset;
  for (const Member& member : members) {
    const char* rest = member.hidden ? name : after(name, member.name);
    if (rest != nullptr && !member.hidden && *rest == '\0') {
      offset = at;
      return &member;
    }
    const bool has_members = member.shape == Shape::Struct || member.shape == Shape::Union;
    if (rest != nullptr && has_members && (member.hidden || *rest++ == '.')) {
      uint64_t inner = at;
      const Spacing within = member.shape == Shape::Union ? Spacing::Overlaid : Spacing::Packed;
      if (const Member* found = find_member(member.layout->members, within, rest, inner)) {
        offset = inner;
        return found;
      }
    }
    at += step_over(member, spacing);
  }
  return nullptr;
}

// IPV6_ADDR_LINKLOCAL, from an address's first bytes: fe80::/10, or multicast of that scope.
bool is_link_local(uint64_t first_bytes) {
  return (first_bytes & 0xc0ff) == 0x80fe || (first_bytes & 0x0fff) == 0x02ff;
}

template <typename Visit>
void for_each_symbol(SymbolSet set, Visit visit) {
  for (uint32_t left = set.positions; left != 0; left &= left - 1) {
    visit(set.table->symbols.begin()[__builtin_ctz(left)]);
  }
}

struct VarWords {
  Var var;
  const char* noun;
  const char* given = "an earlier value is given";
  const char* not_given = "an earlier value is missing";
};

constexpr VarWords kVarWords[] = {
    {Var::QpType, "the QP's type"},
    {Var::QpState, "the QP's new state"},
    {Var::SubjectQpType, "the QP type"},
    {Var::BoundFamily, "the id's address family", "the id is bound", "the id is not bound"},
    {Var::OverIwarp, "", "the id's device is iWARP", "the id's device is not iWARP"},
    {Var::Driver, "the driver"},
    {Var::CoreSupport, "the context's core_support"},
    {Var::ContextAnswer, "the driver's answer for the context", "the context's start was seen",
     "the context's start was not seen"},
    {Var::ContextVersion, "the context's version"},
    {Var::SizedResponse, "", "it sizes the response", "it sizes no response"},
    {Var::Srq, "", "the QP has an SRQ", "the QP has no SRQ"},
    {Var::IndirectionTable, "", "the QP has an indirection table",
     "the QP has no indirection table"},
    {Var::SourceQpn, "", "the QP has a source QP number", "the QP has no source QP number"},
    {Var::SourceFamily, "src_addr's family"},
    {Var::Type, "the type"},
    {Var::Mask, "attr_mask"},
    {Var::Option, "option"},
    {Var::UarIndex, "", "there is a uar_index attribute", "there is no uar_index attribute"},
    {Var::OwnBuffer, "", "an attribute gives the buffer", "no attribute gives the buffer"},
    {Var::OwnRqBuffer, "", "there is an rq_buf_umem attribute",
     "there is no rq_buf_umem attribute"},
    {Var::OwnSqBuffer, "", "there is an sq_buf_umem attribute",
     "there is no sq_buf_umem attribute"},
    {Var::OwnDoorbell, "", "there is a dbr_buf_umem attribute",
     "there is no dbr_buf_umem attribute"},
    {Var::Start, "", "the region has an address", "the region has no address"},
    {Var::Counters, "", "the flow has counters", "the flow has no counters"},
    {Var::LinkLayer, "the port's link layer"},
    {Var::IdHasQp, "", "the id has a QP", "the id has no QP"},
    {Var::IovaIsAddress, "", "it equals addr", "it differs from addr"},
    {Var::WcFlags, "wc.wc_flags"},
    {Var::AddrinfoFlags, "res.ai_flags"},
    {Var::LaterEntry, "", "another entry follows", "it is the last entry"},
};

VarWords words_for(Var var) {
  for (const VarWords& words : kVarWords) {
    if (words.var == var) return words;
  }
  return {var, "an earlier value"};
}

void write_operand(Text& out, Operand operand, const Scope& scope) {
  if (operand.member == nullptr) {
    out << words_for(operand.var).noun;
    return;
  }
  const Resolved found = resolve(scope, operand.member);
  if (found.scope != nullptr && write_path(out, *found.scope)) out << ".";
  out << operand.member;
}

void write_symbols(Text& out, SymbolSet set, const char* conjunction) {
  const char* separator = "";
  for_each_symbol(set, [&](const Symbol& symbol) {
    out << separator << set.table->prefix << symbol.name;
    separator = conjunction;
  });
}

}  // namespace

Resolved resolve(const Scope& scope, const char* name) {
  for (const Scope* level = &scope; level != nullptr; level = level->parent) {
    uint64_t offset = 0;
    if (const Member* member = find_member(level->members, level->spacing, name, offset)) {
      return {member, level, offset};
    }
  }
  return {};
}

bool write_path(Text& out, const Scope& scope) {
  const bool begun = scope.parent != nullptr && write_path(out, *scope.parent);
  if (scope.name[0] == '\0') return begun;
  out << (begun ? "." : "") << scope.name;
  return true;
}

bool term_holds(const Term& term, uint64_t value, bool given) {
  bool result = false;
  switch (term.test) {
    case Test::NonZero:
      result = value != 0;
      break;
    case Test::Is:
      value &= ~uint64_t{term.symbols.table->modifier_bits};
      for_each_symbol(term.symbols, [&](const Symbol& symbol) { result |= value == symbol.value; });
      break;
    case Test::Has:
      for_each_symbol(term.symbols,
                      [&](const Symbol& symbol) { result |= (value & symbol.value) != 0; });
      break;
    case Test::Given:
      result = given;
      break;
    case Test::LinkLocal:
      result = is_link_local(value);
      break;
  }
  return result != term.negated;
}

void write_term(Text& out, const Term& term, bool holds, const Scope& scope) {
  const bool positive = holds != term.negated;
  if (term.test == Test::Given) {
    const VarWords words = words_for(term.operand.var);
    out << (positive ? words.given : words.not_given);
    return;
  }
  write_operand(out, term.operand, scope);
  const bool several = (term.symbols.positions & (term.symbols.positions - 1)) != 0;
  if (term.test == Test::NonZero) {
    out << (positive ? " is set" : " is 0");
  } else if (term.test == Test::LinkLocal) {
    out << (positive ? " is link-local" : " is not link-local");
  } else if (term.test == Test::Has) {
    write_symbols(out << (positive ? " has " : " lacks "), term.symbols,
                  positive ? " or " : " and ");
  } else if (positive) {
    write_symbols(out << " is ", term.symbols, " or ");
  } else {
    write_symbols(out << (several ? " is neither " : " is not "), term.symbols, " nor ");
  }
}

}  // namespace abi_model
