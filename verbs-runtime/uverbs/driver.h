// SPDX-License-Identifier: GPL-2.0-or-later
// The mlx4 driver's share of the commands that exist both as a write() and as an ioctl method.
#pragma once

#include "verbs-runtime/device/qp.h"
#include "verbs-runtime/uverbs/call.h"

namespace runtime::driver {

// The caller marks the context as started, once nothing else can fail.
void describe_context(const Call& call);
void describe_device(const Call& call);

void check_qp_type(uint64_t type);

std::shared_ptr<Cq> create_cq(const Call& call, const Cq::Setup& setup);
std::shared_ptr<Srq> create_srq(const Call& call, const Srq::Setup& setup);
std::shared_ptr<Qp> create_qp(const Call& call, const Qp::Setup& setup);

}  // namespace runtime::driver
