// Driver data of any driver, which the ioctl's driver_id selects.
#pragma once

#include "tests/commands/accepting_device.h"
#include "tests/commands/sweep.h"

namespace commands {

// Stores a value as the kernel would, unseen by Memcheck.
void answer(Bytes where, uint32_t value);

struct Vendor {
  uint32_t id;       // enum rdma_driver_id
  const char* name;  // of its fields
  int fd = -1;       // by default one with no context

  // On a file whose context began with this driver data, and was answered so.
  Vendor in_context(Bytes request, Bytes response, bool robust_udata = false) const;

  // Sweeps the driver data alone: the core request is left defined.
  void sweep(uint32_t command, Bytes request, size_t response_size, Bytes data, const Fields& used,
             Bytes pointed_to = {}) const;

  // What becomes defined is what every kernel writes: `written` bytes of driver data.
  void expect_wrote(uint32_t command, Bytes request, size_t core_size, size_t written,
                    Bytes data = {}) const;
};

}  // namespace commands
