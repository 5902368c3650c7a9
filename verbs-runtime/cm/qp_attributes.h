// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "verbs-runtime/cm/id.h"

namespace runtime::cm {

// What the id's QP needs in order to move to `state`.
ib_uverbs_qp_attr qp_attributes(Id& id, uint32_t state);

}  // namespace runtime::cm
