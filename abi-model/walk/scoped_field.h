// The Field that observers see. It makes its text from the scope, so it is valid only during a
// call.
#pragma once

#include "abi-model/walk/context.h"

namespace abi_model {

class ScopedField final : public Field {
 public:
  // `member` says how to print the value; without one it is a run of bytes.
  ScopedField(const Context& context, const Scope& scope, Use use, const Member* member = nullptr);

  void name(Text& out) const override;
  void reason(Text& out) const override;
  void value(Text& out) const override;

 private:
  void write_failed_clause(Text& out, const Scope& scope) const;
  bool write_held_terms(Text& out, const Scope& scope) const;
  void write_bytes(Text& out) const;

  const Context& context_;
  const Scope& scope_;
  const Member* member_;
  Use use_;
};

// "0x81 (STATE|AV)", "2 (RC)"
void write_symbolic(Text& out, const Symbols& table, uint64_t value);

}  // namespace abi_model
