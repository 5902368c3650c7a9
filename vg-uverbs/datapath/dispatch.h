// The tool's end of the preload's client requests.
#pragma once

#include "vg-uverbs/base/valgrind_api.h"

namespace uverbscheck {

// False if the request is not one of the preload's.
bool handle_preload_request(ThreadId tid, const UWord* args, UWord* result);

}  // namespace uverbscheck
