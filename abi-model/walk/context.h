// One walk's view of the program: its memory, and the values gathered so far.
#pragma once

#include "abi-model/walk/scope.h"

namespace abi_model {

constexpr uint64_t smaller(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}

using Range = Pending::Range;

struct Context {
  Host& host;
  Observer& observer;
  Pending& state;
  uint64_t target_bytes = 0;  // behind the pointers followed so far

  // Little-endian, of at most the first 8 bytes; 0 if they cannot be read.
  uint64_t load(Address address, uint64_t size) const;
  // With its terminating zero, if that is among the bytes.
  uint64_t string_length(Range bytes) const;

  bool given(Var var) const { return (state.vars_present >> static_cast<int>(var) & 1) != 0; }
  uint64_t get(Var var) const { return given(var) ? state.vars[static_cast<int>(var)] : 0; }
  void set(Var var, uint64_t value) {
    state.vars_present |= uint64_t{1} << static_cast<int>(var);
    state.vars[static_cast<int>(var)] = value;
  }

  // A member that a short request leaves out is 0, as it is for the kernel.
  uint64_t value(Operand operand, const Scope& scope) const;
  uint64_t amount(const Amount& rule, const Scope& scope, uint64_t fixed, uint64_t rest) const;
  bool holds(const Term& term, const Scope& scope) const;
  bool holds(const Condition& condition, const Scope& scope) const;
};

}  // namespace abi_model
