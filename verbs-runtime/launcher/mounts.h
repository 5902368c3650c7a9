// SPDX-License-Identifier: GPL-2.0-or-later
// A mount namespace in which the device's files are in their usual places, so that no lookup needs
// to be trapped.
#pragma once

#include <string>

namespace runtime {

// For a process that is about to run the command. `root` is the fabric's directory. Throws if the
// machine does not allow it, and the process is then of no more use.
void mount_device_files(const std::string& root);

}  // namespace runtime
