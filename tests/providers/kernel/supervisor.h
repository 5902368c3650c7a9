// Runs a command whose calls about RDMA devices are answered by the mock.
#pragma once

#include "tests/providers/kernel/discovery.h"

namespace mock {

// Returns the command's exit status, as a shell would give it.
int supervise(Devices& devices, char** command);

}  // namespace mock
