// A call together with its function's declaration, and what its first argument tells.
#pragma once

#include "abi-model/library/function.h"
#include "vg-uverbs/known/descriptors.h"
#include "vg-uverbs/known/library_calls.h"

namespace uverbscheck {

// Null for a function that takes nothing from its caller.
const abi_model::library::Function* declaration_of(const LibraryCall& call);

// These take a call that has a declaration.

// Null if the first argument leads to no context that has a uverbs descriptor.
const File* file_of_receiver(const LibraryCall& call);
// As abi_model::library::Caller asks for it.
ULong fact_about(const LibraryCall& call, abi_model::Var fact, UInt port);

}  // namespace uverbscheck
