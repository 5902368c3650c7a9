// How this process learns what peers write into its memory.
#pragma once

#include "vg-uverbs/base/text.h"
#include "vg-uverbs/known/descriptors.h"

namespace uverbscheck {

enum class RemoteWrites {
  // It depends on the device, and the process has used none.
  Undecided,
  // The device tells of every byte.
  Exact,
  // What a peer may write counts as defined, and so does what a completion tells of.
  RegistrationRule,
  // Only the latter does.
  Off,
};

RemoteWrites remote_writes();
// Only the first is kept, and warned of.
void add_caveat(const Line& text);
// Why the mode is not the one that the device is made for, or falls short. Mostly empty.
const char* remote_writes_caveat();

void start_following_remote_writes();
// Before each command on a uverbs file. The first decides.
void decide_on_remote_writes(int fd, const File& file);

}  // namespace uverbscheck
