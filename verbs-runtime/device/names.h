// SPDX-License-Identifier: GPL-2.0-or-later
// What libibverbs calls the device's numbers.
#pragma once

#include "verbs-runtime/device/qp.h"

namespace runtime {

const char* name_of(Status status);
const char* name_of(FatalEvent event);
const char* name_of(QpState state);
const char* name_of(Opcode opcode);
// "SEND", "WRITE", "READ" or "atomic".
const char* operation_in(const RequestHeader& request);
// "an RC QP".
const char* a_qp_of(uint32_t type);

Flags access_flags(uint32_t bits);
Flags qp_attribute_flags(uint32_t bits);
Flags qp_creation_flags(uint32_t bits);

}  // namespace runtime
