// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "verbs-runtime/device/object.h"

namespace runtime {

// Refuses with EBUSY, and tells what still holds the object.
[[noreturn]] void refuse_as_held(const Object& object, const std::vector<const Object*>& holders);

}  // namespace runtime
