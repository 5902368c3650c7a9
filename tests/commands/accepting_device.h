// A stand-in for the hardware that neither uverbs-run nor Soft-RoCE has.
#pragma once

#include "tests/support/raw.h"

namespace commands {

// A uverbs descriptor on which every ioctl returns 0 without reaching the device. The caller lays
// out the answer beforehand, and the tool takes it for the kernel's.
int accepting_fd();

// The same for the open file behind `fd`, whose objects the tool knows. `fd` itself works on.
int accepting_copy_of(int fd);
// The same for write().
int accepting_writes_to(int fd);

// Sends there, with each output flagged as the kernel flags those that it has filled.
void send_accepted(support::Method& method, std::initializer_list<uint16_t> outputs,
                   int fd = accepting_fd());
void send_accepted(const support::WriteCommand& command, uint32_t driver, int fd = accepting_fd());

}  // namespace commands
