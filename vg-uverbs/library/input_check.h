// Checks the arguments and structs that the program hands to libibverbs and librdmacm.
#pragma once

#include "vg-uverbs/known/library_calls.h"
#include "vg-uverbs/library/suspect.h"

namespace uverbscheck {

// Finds what is undefined. The reports wait, as a command of the call's may yet give one.
void check_inputs(const LibraryCall& call);
void report_remaining_inputs(const LibraryCall& call);

// True if the field is made of such an input, which has then seen to the report.
bool trace_to_input(ThreadId tid, const abi_model::CommandSeen& command,
                    const abi_model::Field& field, const FieldReport& report);

}  // namespace uverbscheck
