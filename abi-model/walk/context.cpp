#include "abi-model/walk/context.h"

namespace abi_model {

static_assert(static_cast<size_t>(Var::LaterEntry) < sizeof(Pending::vars) / sizeof(uint64_t));
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

uint64_t Context::load(Address address, uint64_t size) const {
  uint64_t loaded = 0;
  return size != 0 && host.read(address, &loaded, smaller(size, sizeof loaded)) ? loaded : 0;
}

uint64_t Context::string_length(Range bytes) const {
  uint64_t length = 0;
  while (length < bytes.length && load(bytes.address + length, 1) != 0) ++length;
  return smaller(length + 1, bytes.length);
}

uint64_t Context::value(Operand operand, const Scope& scope) const {
  if (operand.member == nullptr) return get(operand.var);
  const Resolved found = resolve(scope, operand.member);
  if (found.member == nullptr || found.offset >= found.scope->length) return 0;
  return load(found.scope->address + found.offset,
              smaller(found.member->size, found.scope->length - found.offset));
}

uint64_t Context::amount(const Amount& rule, const Scope& scope, uint64_t fixed,
                         uint64_t rest) const {
  if (rule.rule == Amount::Fixed) return fixed;
  if (rule.rule == Amount::Rest) return rest;
  // Far beyond any request, and small enough that nothing below overflows.
  constexpr uint64_t kHuge = 0x7fffffff;
  const uint64_t number = smaller(value(rule.operand, scope), kHuge);
  switch (rule.rule) {
    case Amount::Plus:
      return number + rule.constant;
    case Amount::PowerOfTwo:
      return uint64_t{rule.constant} << smaller(number, 31);
    case Amount::HalfBeyond:
      return number > rule.constant ? (number - rule.constant) / 2 : 0;
    default:
      return number *
             (rule.factor.empty() ? rule.constant : smaller(value(rule.factor, scope), kHuge));
  }
}

bool Context::holds(const Term& term, const Scope& scope) const {
  return term_holds(term, value(term.operand, scope), given(term.operand.var));
}

bool Context::holds(const Condition& condition, const Scope& scope) const {
  bool clause = false;
  for (const Term& term : condition) {
    clause = clause || holds(term, scope);
    if (term.or_next) continue;
    if (!clause) return false;
    clause = false;
  }
  return true;
}

}  // namespace abi_model
