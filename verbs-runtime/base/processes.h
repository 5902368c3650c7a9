// SPDX-License-Identifier: GPL-2.0-or-later
// The machine's processes, as /proc lists them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "verbs-runtime/base/fd.h"

namespace runtime {

// Such as /proc/12/fd.
std::string proc_path(pid_t id, const std::string& entry);
// The entries of a directory that are numbers: processes, threads or descriptors.
std::vector<int> numbers_in(const std::string& directory);
// From a file of "Label: value" lines, such as status or fdinfo. Not for its first line.
std::optional<uint64_t> labelled_number(const std::string& path, const std::string& label,
                                        int base);
// A line of its status that holds an id, such as PPid; 0 if it has gone.
pid_t id_in_status(pid_t thread, const std::string& label);
// Whether it is ours to wait for, so that its id cannot be reused before we have. No janitor is.
bool is_child(pid_t id);

}  // namespace runtime
