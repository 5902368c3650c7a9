#include "abi-model/walk/scoped_field.h"

namespace abi_model {
namespace {

bool is_wrapped(const Context& context) {
  return context.state.call.route == Route::UverbsIoctl;
}

Verdict verdict_of(Use use, const Context& context) {
  switch (use) {
    case Use::Used:
    case Use::Zero:
      return Verdict::Used;
    case Use::ResponseAddress:
      return is_wrapped(context) ? Verdict::Ignored : Verdict::Used;
    case Use::Undecoded:
      return Verdict::Undecoded;
    default:
      return Verdict::Ignored;
  }
}

}  // namespace

ScopedField::ScopedField(const Context& context, const Scope& scope, Use use, const Member* member)
    : context_(context), scope_(scope), member_(member), use_(use) {
  address = scope.address;
  size = scope.length;
  index = scope.index;
  verdict = scope.ignored != nullptr ? Verdict::Ignored : verdict_of(use, context);
  must_be_zero = use == Use::Zero && verdict == Verdict::Used;
}

void ScopedField::name(Text& out) const {
  write_path(out, scope_);
}

void ScopedField::reason(Text& out) const {
  if (use_ == Use::Unread && scope_.ignored != &scope_) return;
  if (use_ == Use::Cookie) {
    out << "it is only stored and handed back";
  } else if (scope_.ignored != nullptr && scope_.ignored->ignored_because != nullptr) {
    out << scope_.ignored->ignored_because;
  } else if (scope_.ignored != nullptr) {
    write_failed_clause(out, *scope_.ignored);
  } else if (use_ == Use::ResponseAddress) {
    if (is_wrapped(context_)) out << "INVOKE_WRITE sends the response to core_out";
  } else {
    const bool begun = write_held_terms(out, scope_);
    if (use_ == Use::Zero) out << (begun ? " and " : "") << "it must be zero";
  }
}

void ScopedField::write_failed_clause(Text& out, const Scope& scope) const {
  const Scope& names = scope.condition_scope();
  const Term* first = scope.condition->begin();
  bool held = false;
  for (const Term& term : *scope.condition) {
    held = held || context_.holds(term, names);
    if (term.or_next) continue;
    if (!held) {
      for (const Term* failed = first; failed <= &term; ++failed) {
        write_term(out << (failed == first ? "" : " and "), *failed, false, names);
      }
      return;
    }
    first = &term + 1;
    held = false;
  }
}

// The first term that holds in each clause, from the outermost scope inwards.
bool ScopedField::write_held_terms(Text& out, const Scope& scope) const {
  bool begun = scope.parent != nullptr && write_held_terms(out, *scope.parent);
  if (scope.condition == nullptr) return begun;
  bool clause_written = false;
  for (const Term& term : *scope.condition) {
    if (!clause_written && context_.holds(term, scope.condition_scope())) {
      write_term(out << (begun ? " and " : ""), term, true, scope.condition_scope());
      begun = clause_written = true;
    }
    if (!term.or_next) clause_written = false;
  }
  return begun;
}

void ScopedField::write_bytes(Text& out) const {
  uint8_t shown[32];
  const uint64_t count = smaller(size, sizeof shown);
  if (!context_.host.read(address, shown, count)) {
    out << "(unreadable)";
    return;
  }
  for (uint64_t i = 0; i < count; ++i) {
    constexpr const char* kDigits = "0123456789abcdef";
    const char pair[] = {kDigits[shown[i] >> 4], kDigits[shown[i] & 15], '\0'};
    out << pair;
  }
  if (size > count) (out << "... (").decimal(size) << " bytes)";
}

void ScopedField::value(Text& out) const {
  uint64_t number = 0;
  // The framing's own words, such as an attribute's id, are declared by no member.
  const bool is_number = member_ != nullptr
                             ? member_->format != Format::Bytes
                             : verdict != Verdict::Undecoded && (size == 2 || size == 8);
  if (!is_number || size == 0 || size > sizeof number ||
      !context_.host.read(address, &number, size)) {
    write_bytes(out);
  } else if (member_ != nullptr && member_->symbols != nullptr) {
    write_symbolic(out, *member_->symbols, number);
  } else if (member_ == nullptr || member_->format == Format::Hex) {
    out.hex(number);
  } else if (member_->format == Format::BigEndian) {
    out.decimal(__builtin_bswap64(number) >> (64 - 8 * size));
  } else if (member_->format == Format::Ipv4) {
    for (int i = 0; i < 4; ++i) (out << (i == 0 ? "" : ".")).decimal(number >> 8 * i & 0xff);
  } else if (member_->format == Format::Signed && static_cast<int32_t>(number) < 0) {
    (out << "-").decimal(-static_cast<uint32_t>(number));
  } else {
    out.decimal(number);
  }
}

void write_symbolic(Text& out, const Symbols& table, uint64_t value) {
  if (table.kind == Symbols::Values) {
    out.decimal(value);
    for (const Symbol& symbol : table.symbols) {
      if (symbol.value == (value & ~uint64_t{table.modifier_bits})) {
        out << " (" << symbol.name << ")";
      }
    }
    return;
  }
  out.hex(value);
  uint64_t unnamed = value;
  for (const Symbol& symbol : table.symbols) {
    if ((value & symbol.value) == 0) continue;
    out << (unnamed == value ? " (" : "|") << symbol.name;
    unnamed &= ~uint64_t{symbol.value};
  }
  if (unnamed == value) return;
  if (unnamed != 0) (out << "|").hex(unnamed);
  out << ")";
}

}  // namespace abi_model
