// SPDX-License-Identifier: GPL-2.0-or-later
// MODIFY_QP and QUERY_QP: the kernel's state machine and its checks.
#pragma once

#include "verbs-runtime/device/qp.h"

namespace runtime {

constexpr uint32_t kStandardQpAttributes = (1 << 21) - 1;

bool asks_for_reset(const ib_uverbs_modify_qp& request);
void modify_qp(Qp& qp, ib_uverbs_modify_qp request);
ib_uverbs_query_qp_resp query_qp(const Qp& qp);

}  // namespace runtime
