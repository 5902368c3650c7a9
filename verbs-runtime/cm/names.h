// SPDX-License-Identifier: GPL-2.0-or-later
// rdma_cm's numbers and states, in the words of a program that uses librdmacm.
#pragma once

#include "verbs-runtime/cm/id.h"

namespace runtime::cm {

const char* verb_of_command(uint32_t command);
const char* name_of(FailureType type);
// Both go on from "the id": "is listening".
const char* condition_in(Stage stage);
const char* condition_in(Connection::State state);

}  // namespace runtime::cm
