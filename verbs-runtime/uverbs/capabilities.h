// SPDX-License-Identifier: GPL-2.0-or-later
// What the device and its port say about themselves.
#pragma once

#include <rdma/ib_user_verbs.h>

#include "verbs-runtime/device/device.h"

namespace runtime {

ib_uverbs_ex_query_device_resp device_capabilities(const Device& device);
ib_uverbs_query_port_resp port_capabilities(const Port& port);

}  // namespace runtime
