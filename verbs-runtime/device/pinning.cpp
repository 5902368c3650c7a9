// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/pinning.h"

namespace runtime {

void require_pinnable(Memory& memory, uint64_t address, uint64_t length, const char* what,
                      const char* writer) {
  const uint64_t first = address & ~(kPageSize - 1);
  const uint64_t end = (address + length + kPageSize - 1) & ~(kPageSize - 1);
  require(address + length >= address && end >= address + length,
          "The {}, {} bytes at {x}, runs past the end of the address space", what, length, address);
  require(end != first, "The {} has length 0", what);
  require((end - first) / kPageSize <= UINT32_MAX,
          "The {} has length {}, and the device's max_mr_size is {}", what, length,
          UINT32_MAX * kPageSize);
  if (memory.mapped(first, end - first, writer != nullptr)) return;
  if (writer && memory.mapped(first, end - first, false))
    refuse(EFAULT, "The {}, {} at {x}, is not all writable, which {} needs", what,
           Count{length, "byte"}, address, writer);
  refuse(EFAULT, "The {}, {} at {x}, is not all mapped and readable", what, Count{length, "byte"},
         address);
}

}  // namespace runtime
