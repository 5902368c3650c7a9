// SPDX-License-Identifier: GPL-2.0-or-later
// Descriptors that travel by SCM_RIGHTS.
#pragma once

namespace support {

void send_descriptor(int socket, int fd);
int receive_descriptor(int socket);
// To this process itself. Returns the copy.
int passed_over_a_socket(int fd);

}  // namespace support
