// The tool's end of the DMA exchange: offers the shadow to the device, and takes in its records.
#pragma once

#include "vg-uverbs/base/valgrind_api.h"

namespace uverbscheck {

// Returns 0 or an errno. From then on, records are applied before each access to the shadow.
int open_mailbox(int uverbs_fd);
void close_mailbox();

// The device can read the shadow of addresses below this.
Addr end_of_readable_shadow();

}  // namespace uverbscheck
