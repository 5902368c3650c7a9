// A call that began with undefined inputs. Until it ends, what its commands and Memcheck find is
// laid to those, so that each gives one report.
#pragma once

#include "vg-uverbs/known/library_calls.h"
#include "vg-uverbs/library/suspect.h"

namespace uverbscheck {

class FlawedCall {
 public:
  ~FlawedCall() { suspects_.destroy_all(); }

  void begin(const LibraryCall& call);
  void add(const abi_model::library::Input& input);

  const LibraryCall& call() const { return call_; }

  // False if the field is made of none of the inputs.
  bool take_field(const abi_model::CommandSeen& command, const abi_model::Field& field,
                  const FieldReport& report);

  bool may_cause(const UndefinedUse& use) const;
  void note_caused(const UndefinedUse& use, bool is_suppressed);

  void report_the_rest();

 private:
  bool take_length(const FieldReport& report);
  bool has_cause(const UndefinedUse& use, Suspect::Standing standing) const;

  LibraryCall call_ = {};
  bool is_on_mlx4_ = false;
  ExeContext* stack_ = nullptr;
  List<Suspect> suspects_;
};

}  // namespace uverbscheck
