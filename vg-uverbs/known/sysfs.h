// Reads what the kernel tells of RDMA devices in files.
#pragma once

#include "vg-uverbs/base/text.h"

namespace uverbscheck {

const char* sysfs_root();

// Empty if the file cannot be read.
Line first_line_of(const Line& path);

}  // namespace uverbscheck
