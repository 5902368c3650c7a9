// Reports a command that names a destroyed object.
#pragma once

#include "vg-uverbs/commands/command_call.h"

namespace uverbscheck {

class HandleJudge {
 public:
  void begin() { count_ = 0; }
  void note_destroyed(const CommandCall& call, const abi_model::Field& field, const Object& object);
  // Another process that shares the file can bring a handle back to life unseen, so the verdict
  // waits for the kernel's.
  void finish(const CommandCall& call, int error) const;

 private:
  static constexpr int most_suspects = 8;
  struct Suspect {
    ObjectKind kind;
    UInt handle;
    Line name;
  } suspects_[most_suspects];
  int count_ = 0;
};

}  // namespace uverbscheck
