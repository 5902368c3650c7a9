// Picks RDMA commands out of the program's system calls, and follows its descriptors.
#pragma once

namespace uverbscheck {

void watch_syscalls();

}  // namespace uverbscheck
