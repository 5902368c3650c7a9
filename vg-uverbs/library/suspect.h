// An input that was undefined when its call began, and the one report that it gets.
#pragma once

#include "abi-model/library/input.h"
#include "vg-uverbs/base/containers.h"
#include "vg-uverbs/base/errors.h"
#include "vg-uverbs/base/undefined_uses.h"

namespace uverbscheck {

// What a command has to say of an undefined field.
struct FieldReport {
  Line name;
  UndefinedByte byte;
  Notes notes;
};

inline void report_field(ThreadId tid, const FieldReport& report) {
  report_undefined_memory(tid, report.name.c_str(), report.byte, report.notes);
}

// The report is, in this order of preference: that of a command of the function's own, that of a
// command which it sends on the way, or one by the function's name.
class Suspect : public Linked<Suspect> {
 public:
  using Standing = abi_model::library::Standing;

  ~Suspect() { destroy(held_); }
  void describe(const char* function, const abi_model::library::Input& input, bool is_on_mlx4);

  Standing standing() const { return standing_; }
  const abi_model::library::Likeness& likeness() const { return likeness_; }
  bool is_reported() const { return is_reported_; }
  bool has_name_of(const Suspect& other) const;

  // One that the library only copies causes none of Memcheck's errors.
  bool may_cause(const UndefinedUse& use) const;
  void note_caused(const UndefinedUse& use, bool is_suppressed);

  void note_field(ThreadId tid, const FieldReport& report, bool is_own_command);
  // The call is over. `stack` is that of its start.
  void report_if_due(ThreadId tid, ExeContext* stack);

 private:
  struct HeldReport {
    FieldReport report;
    ExeContext* stack;
  };

  FieldReport in_users_terms(const FieldReport& report) const;
  Notes own_notes() const;

  Line name_, expression_, reason_;
  UndefinedByte byte_ = {};
  Standing standing_ = Standing::Used;
  abi_model::library::Likeness likeness_;
  bool is_argument_ = false;
  bool may_be_tested_ = false;
  bool was_tested_in_header_ = false;
  bool is_reported_ = false;
  bool caused_suppressed_error_ = false;
  // A bit for each UndefinedUse::Kind that it has caused and no suppression hides.
  UInt caused_kinds_ = 0;
  HeldReport* held_ = nullptr;
};

}  // namespace uverbscheck
