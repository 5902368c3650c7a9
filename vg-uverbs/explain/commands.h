// Why the kernel has refused a command.
#pragma once

#include "vg-uverbs/explain/refusal.h"

namespace uverbscheck::explain {

struct Command {
  const abi_model::CommandSeen& seen;
  const abi_model::Pending& pending;
  const Decoded& values;
  abi_model::Host& host;
};

void explain_command(Refusal& refusal, const Command& command);

}  // namespace uverbscheck::explain
