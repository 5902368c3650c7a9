// Why a library or a provider has refused a call by itself, without a command.
#pragma once

#include "vg-uverbs/explain/causes.h"
#include "vg-uverbs/known/library_calls.h"

namespace uverbscheck::explain {

void explain_library_call(const LibraryCall& call, int error, Causes& causes);

}  // namespace uverbscheck::explain
