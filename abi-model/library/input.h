// An argument or a member that a call's walk has found undefined.
#pragma once

#include "abi-model/library/function.h"
#include "abi-model/walk/context.h"

namespace abi_model::library {

// A scope of that walk. All that enclose it are such too.
struct Place : Scope {
  enum Kind : uint8_t { Arguments, Declared, Target, Entry };

  const Place* outer() const { return static_cast<const Place*>(parent); }

  Kind kind = Arguments;
  const Member* member = nullptr;  // if it is declared
};

enum class Standing : uint8_t {
  Used,
  OnlyTested,  // the library may branch on it, though it decides nothing
  Spared,      // a command carries it, but it means nothing on this port
};

// How to know the fields that commands make of an input. It outlives the walk.
class Likeness {
 public:
  Likeness() = default;
  explicit Likeness(const Place& place);

  // 0 if the field is not made of the input. Among inputs that it could be made of, the highest
  // fits best. A command that is sent on the way has a shape of its own, so less is compared.
  int of(const char* field, int64_t entry, bool is_own_command) const;

 private:
  const char* last_parts_ = "";
  const char* part_ = nullptr;
  int64_t entry_ = -1;
};

// Whether a library works the field out from a count or a family, rather than copying it.
bool is_worked_out(const char* field);

bool is_own_command(const Function& function, const char* command);

// Valid only during a call.
class Input {
 public:
  Input(const Context& context, const Place& place, Address first_undefined, Standing its_standing)
      : undefined_at(first_undefined), standing(its_standing), context_(context), place_(place) {}

  // "attr.grh.hop_limit", with no index.
  void name(Text& out) const;
  // "attr->grh.hop_limit", "conn_param->private_data[7]"
  void expression(Text& out) const;
  // Ends "... because": "attr.is_global is set". Empty if it is always used.
  void reason(Text& out) const;

  bool is_argument() const { return place_.outer()->kind == Place::Arguments; }
  Branching branching() const;
  Likeness likeness() const { return Likeness(place_); }

  const Address undefined_at;
  const Standing standing;

 private:
  const Context& context_;
  const Place& place_;
};

}  // namespace abi_model::library
