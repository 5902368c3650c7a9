// Brings what is known of files and objects up to date with a command's outcome.
#pragma once

#include "vg-uverbs/commands/command_call.h"

namespace uverbscheck {

class ObjectKeeper {
 public:
  void begin() { modified_qp_ = migrating_id_ = abi_model::kNoHandle; }
  void note_live(const CommandCall& call, const Object& object);
  // Comes before the three below.
  void finish(const CommandCall& call, int error) const;

  static void created(const CommandCall& call, ObjectKind kind, UInt handle,
                      const ObjectFacts& facts);
  static void changed(const CommandCall& call, ObjectKind kind, UInt handle,
                      const ObjectFacts& facts);
  static void destroyed(const CommandCall& call, ObjectKind kind, UInt handle);

 private:
  UInt modified_qp_, migrating_id_;
};

}  // namespace uverbscheck
