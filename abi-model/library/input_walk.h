// Finds what is undefined among the inputs of a call to a library. It looks only into what is
// flawed, so a call whose structs are wholly defined costs a few scans of the shadow.
#pragma once

#include "abi-model/library/input.h"

namespace abi_model::library {

// The program that makes the call.
class Caller : public Host {
 public:
  // Whether every byte is addressable and defined.
  virtual bool is_sound(Range bytes) = 0;
  // 0 if there is none before the end, or before a byte that is not addressable.
  virtual Address first_undefined(Range bytes) = 0;
  // What no argument says: LinkLayer (of the port), SubjectQpType, BoundFamily, IdHasQp or
  // IovaIsAddress. 0 if it is not so, or not known.
  virtual uint64_t fact(Var var, uint64_t port) = 0;

  virtual void undefined(const Input& input) = 0;

  const ObjectFacts* facts(ObjectKind /*kind*/, uint32_t /*handle*/) final { return nullptr; }

 protected:
  ~Caller() = default;
};

// `arguments` is the address of one word for each.
void walk_inputs(const Function& function, Address arguments, Caller& caller);

}  // namespace abi_model::library
