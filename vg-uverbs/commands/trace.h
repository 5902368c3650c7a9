// --uverbs-trace: prints each command decoded, and then its result.
#pragma once

#include "abi-model/walker.h"

namespace uverbscheck {

void trace_request(int fd, const abi_model::Call& call, abi_model::Host& host);
void trace_response(const abi_model::CommandSeen& command, const abi_model::Pending& pending,
                    int error, abi_model::Host& host);

}  // namespace uverbscheck
